"""Joins the entries that the compile_commands aspect wrote into ./compile_commands.json."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def entries(build_events: Path) -> Iterator[Any]:
    for event in read_lines(build_events):
        for file in event.get("namedSetOfFiles", {}).get("files", []):
            if file["name"].endswith(".compile_commands.jsonl"):
                yield from read_lines(Path(*file["pathPrefix"], file["name"]))


def main(build_events: Path, output_base: Path) -> None:
    by_file = {entry["file"]: entry for entry in entries(build_events)}
    for entry in by_file.values():
        entry["directory"] = str(Path.cwd())
        # The checkout has a link to bazel-out, but none to the other repositories.
        entry["arguments"] = [
            str(output_base / argument) if argument.startswith("external/") else argument
            for argument in entry["arguments"]
        ]
    commands = [by_file[file] for file in sorted(by_file)]
    Path("compile_commands.json").write_text(json.dumps(commands, indent=1) + "\n")
    print(f"Wrote compile_commands.json for {len(commands)} files", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

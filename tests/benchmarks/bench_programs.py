"""How soon the programs start, and how much the quickstart's image ships."""

import json
import os
import statistics
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import Report, build, measure, size

STARTS = 50
COMPONENT_STARTS = 1000


def starts(report: Report) -> None:
    for name in ("penstock", "penstock-cluster", "penstock-transform"):
        program = build(f"//tools:{name}")
        seconds = min(measure(program, "--version").seconds for _ in range(STARTS))
        report.alone(f"`{name} --version`", seconds)


def seconds_to_run(*words: str) -> float:
    """Times a program so short that the work of `measure` would hide its cost."""
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(words[0], words, {}), 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{words[0]} failed")
    return seconds


def component_start(report: Report) -> None:
    empty = str(build("//tests/benchmarks:empty"))
    component = str(build("//tests/benchmarks:nothing_program"))
    floors, times = [], []
    with tempfile.TemporaryDirectory() as folder:
        # In turns, so that both meet the same load on the machine.
        for number in range(COMPONENT_STARTS):
            output = Path(folder, f"{number}.json")
            task = {
                "inputs": {"parameterValues": {"number": number}},
                "outputs": {"outputFile": str(output)},
            }
            floors.append(seconds_to_run(empty))
            times.append(seconds_to_run(component, "--executor-input", json.dumps(task)))
            output.unlink()
    ours, floor = statistics.median(times), statistics.median(floors)
    report.beside("An empty C++ component", ours, "an empty program", floor, at_most=2)


def layers(report: Report, image: Path) -> None:
    with tarfile.open(image) as archive:

        def read(name: str) -> Any:  # noqa: ANN401
            file = archive.extractfile(name)
            assert file, name
            return json.load(file)

        digest = read("index.json")["manifests"][0]["digest"]
        manifest = read("blobs/" + digest.replace(":", "/"))
    for what, layer in zip(("libraries", "programs"), manifest["layers"], strict=True):
        report.alone(f"The image's {what}", layer["size"] / 2**20, size)


def main() -> None:
    report = Report()
    starts(report)
    component_start(report)
    layers(report, build("//examples/quickstart:image.tar"))
    report.exit()


if __name__ == "__main__":
    main()

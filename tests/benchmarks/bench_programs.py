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

from harness import Report, build, measure

STARTS = 50
COMPONENT_STARTS = 1000


def starts(report: Report) -> None:
    for name in ("penstock", "penstock-cluster", "penstock-transform"):
        program = build(f"//tools:{name}")
        seconds = min(measure(program, "--version").seconds for _ in range(STARTS))
        report.figure(f"{name} --version", seconds * 1000, "ms")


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
    report.figure("a C++ component that does nothing", ours * 1000, "ms")
    report.figure("  an empty C++ program", floor * 1000, "ms")
    report.at_most("  the component takes", ours / floor, "times", 2)


def layers(report: Report, image: Path) -> None:
    with tarfile.open(image) as archive:

        def read(name: str) -> Any:  # noqa: ANN401
            file = archive.extractfile(name)
            assert file, name
            return json.load(file)

        digest = read("index.json")["manifests"][0]["digest"]
        manifest = read("blobs/" + digest.replace(":", "/"))
    for what, layer in zip(("libraries", "programs"), manifest["layers"], strict=True):
        report.figure(f"The quickstart's image: the layer of {what}", layer["size"] / 2**20, "MiB")


def main() -> None:
    report = Report()
    starts(report)
    component_start(report)
    layers(report, build("//examples/quickstart:image.tar"))
    report.exit()


if __name__ == "__main__":
    main()

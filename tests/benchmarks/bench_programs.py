"""How soon the programs start, and how much the quickstart's image ships."""

import json
import tarfile
from pathlib import Path
from typing import Any

from harness import Report, build, measure

STARTS = 50


def starts(report: Report) -> None:
    for name in ("penstock", "penstock-cluster", "penstock-transform"):
        program = build(f"//tools:{name}")
        seconds = min(measure(program, "--version").seconds for _ in range(STARTS))
        report.figure(f"{name} --version", seconds * 1000, "ms")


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
    layers(report, build("//examples/quickstart:image.tar"))
    report.exit()


if __name__ == "__main__":
    main()

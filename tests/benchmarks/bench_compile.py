"""From an edit to new IR, beside the Python SDK, and how compiling grows with a pipeline."""

import shutil
import sys
import tempfile
import uuid
from pathlib import Path

from harness import BAZEL, CHECKOUT, QUIETLY, Report, build, measure, size

ROUNDS = 9
SWEEP = "tests/benchmarks/sweep"
UNEDITED = "unedited.csv"
# Scopes nest at most 4,096 deep.
SHAPES = {
    "chain": ("A chain of {:,} tasks", (1000, 10_000, 100_000)),
    "fan": ("A fan of {:,} tasks", (1000, 10_000, 100_000)),
    "nest": ("Groups {:,} deep", (400, 4000)),
}


def seconds_after_edit(source: Path, out: Path, *command: object) -> float:
    """Changes a default in `source`, and times the command that compiles it to `out`."""
    # Bazel's disk cache would know a text from an earlier benchmark.
    edited = f"{uuid.uuid4()}.csv"
    source.write_text((CHECKOUT / SWEEP / source.name).read_text().replace(UNEDITED, edited))
    seconds = measure(*command, out, cwd=CHECKOUT).seconds
    if edited not in out.read_text():
        sys.exit(f"the IR lacks the edit of {source.name}")
    return seconds


def edit_to_ir(report: Report, folder: Path) -> None:
    copy = shutil.copytree(CHECKOUT / SWEEP, folder / SWEEP)
    # Bazel finds the package's copy first, and all other packages in the checkout.
    ours = [BAZEL, "run", *QUIETLY, f"--package_path={folder}:%workspace%", f"//{SWEEP}"]
    out = folder / "sweep.yaml"
    rounds = [
        (
            seconds_after_edit(copy / "sweep.cc", out, *ours, "--", "compile", "-o"),
            seconds_after_edit(copy / "sweep.py", out, sys.executable, copy / "sweep.py"),
        )
        for _ in range(ROUNDS)
    ]
    seconds, python = map(min, zip(*rounds, strict=True))
    report.beside("From an edit to IR", seconds, "Python SDK", python)


def growth(report: Report, program: Path, shape: str, folder: Path) -> None:
    title, counts = SHAPES[shape]
    # In turns, so that all sizes meet the same load on the machine.
    rounds = [
        [measure(program, shape, count, folder / f"{count}.yaml") for count in counts]
        for _ in range(ROUNDS)
    ]
    times = [min(float(run.output) for run in runs) for runs in zip(*rounds, strict=True)]
    for count, seconds, tenth in zip(counts[1:], times[1:], times, strict=False):
        report.beside(title.format(count), seconds, f"{count // 10:,}", tenth, at_most=12)
    mib = max(runs[-1].peak_mib for runs in rounds)
    report.alone("… memory", mib, size)
    report.limit(f"{title.format(counts[-1])}, MiB", mib, 1024)


def main(folder: Path) -> None:
    program = build("//tests/benchmarks:compile_shapes")
    report = Report()
    edit_to_ir(report, folder)
    for shape in SHAPES:
        growth(report, program, shape, folder)
    report.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

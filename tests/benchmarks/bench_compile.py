"""Building, compiling and writing large pipelines, against the Python SDK."""

import sys
import tempfile
from pathlib import Path

from harness import Report, build, measure

# Scopes nest at most 4,096 deep.
SIZES = {"chain": (1000, 10_000, 100_000), "fan": (1000, 10_000, 100_000), "nest": (400, 4000)}


def main(out: Path) -> None:
    program = build("//tests/benchmarks:compile_shapes")
    report = Report()
    times: dict[tuple[str, int], float] = {}
    for shape, sizes in SIZES.items():
        for size in sizes:
            runs = [measure(program, shape, size, out) for _ in range(3 if size > 10_000 else 9)]
            seconds = times[shape, size] = min(float(run.output) for run in runs)
            report.figure(f"{shape} of {size:,}", seconds * 1000, "ms")
            if smaller := times.get((shape, size // 10)):
                report.at_most("  against a tenth of the size", seconds / smaller, "times", 12)
            if size == 100_000:
                report.at_most("  peak memory", max(run.peak_mib for run in runs), "MiB", 1024)

    peer = Path(__file__).with_name("python_chain.py")
    python = float(measure(sys.executable, peer, 1000, out).output)
    report.figure("Python SDK, chain of 1,000", python * 1000, "ms")
    report.at_least("  Penstock is faster by", python / times["chain", 1000], "times", 100)
    report.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "pipeline.yaml")

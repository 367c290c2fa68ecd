"""What every benchmark needs: to build and measure programs, and to judge the figures."""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

CHECKOUT = Path(__file__).resolve().parents[2]
BAZEL = CHECKOUT / "tools/bazel"
QUIETLY = ("--show_result=0", "--noshow_progress", "--ui_event_filters=-info")


def build(label: str) -> Path:
    """Builds the program //package:name and returns its path."""
    subprocess.run([BAZEL, "build", *QUIETLY, label], cwd=CHECKOUT, check=True)
    package, _, name = label.removeprefix("//").partition(":")
    return (CHECKOUT / "bazel-bin").resolve() / package / name


@dataclasses.dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    # Never below this script's own at the time, which a new process starts from.
    peak_mib: float
    output: str


def measure(*command: object, cwd: Path | None = None) -> Measurement:
    """Runs a command to its end. Its standard error is shown only if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        words = [str(word) for word in command]
        with subprocess.Popen(words, cwd=cwd, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()[-4000:]}")
        output.seek(0)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measurement(seconds, cpu_seconds, usage.ru_maxrss / 1024, output.read())


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, length in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= length:
            return f"{number(seconds / length)} {unit}"
    return f"{number(seconds * 1e9)} ns"


def size(mib: float) -> str:
    return f"{number(mib)} MiB"


class Report:
    """Prints a table of docs/reference/figures.md row by row, and then the benchmark's limits."""

    def __init__(self) -> None:
        self._limits: list[tuple[str, float, float]] = []
        print("| What | Penstock | Beside | Ratio |\n|---|---|---|---|", flush=True)

    def alone(self, what: str, ours: float, show: Callable[[float], str] = duration) -> None:
        print(f"| {what} | {show(ours)} |||", flush=True)

    def beside(
        self,
        what: str,
        ours: float,
        peer: str,
        theirs: float,
        show: Callable[[float], str] = duration,
        at_most: float | None = None,
    ) -> None:
        """Prints a row with a peer. `at_most` limits our cost divided by the peer's."""
        ratio = ours / theirs
        print(f"| {what} | {show(ours)} | {peer}, {show(theirs)} | {ratio:.2f} |", flush=True)
        if at_most is not None:
            self.limit(f"{what}, beside {peer}", ratio, at_most)

    def limit(self, what: str, value: float, at_most: float) -> None:
        self._limits.append((what, value, at_most))

    def exit(self) -> NoReturn:
        """Lists the limits, and exits with 1 if one is exceeded."""
        print()
        for what, value, at_most in self._limits:
            verdict = "met" if value <= at_most else "MISSED"
            print(f"{verdict:<7}{number(value):>8}, at most {number(at_most):<7} {what}")
        sys.exit(0 if all(value <= at_most for _, value, at_most in self._limits) else 1)

"""What every benchmark needs: to build and measure programs, and to judge the figures."""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NoReturn

CHECKOUT = Path(__file__).resolve().parents[2]


def build(label: str) -> Path:
    """Builds the program //package:name and returns its path."""
    quiet = ["--show_result=0", "--noshow_progress", "--ui_event_filters=-info"]
    subprocess.run([CHECKOUT / "tools/bazel", "build", *quiet, label], cwd=CHECKOUT, check=True)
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


class Report:
    """Prints figures as they come, and remembers whether a target was missed."""

    def __init__(self) -> None:
        self._missed = False

    def figure(self, what: str, value: float, unit: str, verdict: str = "") -> None:
        number = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
        print(f"{what:<58}{number:>12} {unit:<8}{verdict}".rstrip(), flush=True)

    def at_least(self, what: str, value: float, unit: str, target: float) -> None:
        self._judge(what, value, unit, value >= target, f"at least {target:g}")

    def at_most(self, what: str, value: float, unit: str, target: float) -> None:
        self._judge(what, value, unit, value <= target, f"at most {target:g}")

    def exit(self) -> NoReturn:
        sys.exit(1 if self._missed else 0)

    def _judge(self, what: str, value: float, unit: str, met: bool, target: str) -> None:
        self._missed |= not met
        self.figure(what, value, unit, f"{'met' if met else 'MISSED'}: {target}")

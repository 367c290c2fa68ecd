"""Writing and reading event files, beside a bare loop and TensorBoard's Rust server."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tensorboard_data_server
from harness import Report, build, measure, size

ROUNDS = 7
EVENTS = 1_000_000
READ_EVENTS = 2_000_000
ONE_CALL_EVENTS = 30_000


class Cost(NamedTuple):
    # For one event: the greater of the time that passed and the CPU time of all threads.
    seconds: float
    peak_mib: float


def native(*command: object, count: int) -> Cost:
    seconds, cpu_seconds, kib = map(float, measure(*command, count).output.split())
    return Cost(max(seconds, cpu_seconds) / count, kib / 1024)


def rust_read(logs: str) -> float:
    """Returns the CPU time for one scalar that TensorBoard's Rust server takes to load `logs`."""
    command = [tensorboard_data_server.server_binary(), "--logdir", logs, "--reload", "once", "-v"]
    command += ["--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        if not any(b"Finished load cycle" in line for line in server.stderr or []):
            sys.exit("TensorBoard's Rust server did not load the scalars")
        server.terminate()
        usage = os.wait4(server.pid, 0)[2]
    return (usage.ru_utime + usage.ru_stime) / READ_EVENTS


def summarize(penstock: Path, logs: str) -> float:
    """Returns the same for `penstock events --summary`, which also keeps a sample of each curve."""
    result = measure(penstock, "events", logs, "--summary")
    if str(READ_EVENTS) not in result.output.split():
        sys.exit(f"penstock events did not read every scalar:\n{result.output}")
    return result.cpu_seconds / READ_EVENTS


def report_memory(report: Report, doing: str, usual: Cost, tenfold: Cost) -> None:
    report.alone("… memory", usual.peak_mib, size)
    growth = tenfold.peak_mib / usual.peak_mib
    report.limit(f"Growth of memory in {doing} ten times as many scalars", growth, 1.1)


def writing(report: Report, writer: Path) -> None:
    def write(way: str, count: int) -> Cost:
        with tempfile.TemporaryDirectory() as logs:
            return native(writer, way, logs, count=count)

    # In turns, so that a change in the machine's load meets both.
    rounds = [[write(way, EVENTS) for way in ("floor", "writer")] for _ in range(ROUNDS)]
    floor, ours = map(min, zip(*rounds, strict=True))
    report.beside("`Writer::Scalar`", ours.seconds, "a bare loop", floor.seconds, at_most=2)
    report_memory(report, "writing", ours, write("writer", 10 * EVENTS))

    one_call = min(write("one-call", ONE_CALL_EVENTS) for _ in range(ROUNDS))
    report.alone("`LogScalar`", one_call.seconds)


def reading(report: Report, writer: Path, reader: Path, penstock: Path) -> None:
    @contextlib.contextmanager
    def logs(count: int) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            measure(writer, "writer", folder, count)
            yield folder

    with logs(READ_EVENTS) as many:
        rounds = [(summarize(penstock, many), rust_read(many)) for _ in range(ROUNDS)]
    summary, rust = map(min, zip(*rounds, strict=True))
    what = "`penstock events --summary`"
    report.beside(what, summary, "TensorBoard's Rust server", rust, at_most=1 / 8)

    with logs(EVENTS) as many:
        ours = min(native(reader, many, count=EVENTS) for _ in range(ROUNDS))
    report.alone("`Reader::Read`", ours.seconds)
    with logs(10 * EVENTS) as most:
        report_memory(report, "reading", ours, native(reader, most, count=10 * EVENTS))


def main() -> None:
    writer = build("//tests/benchmarks:write_events")
    reader = build("//tests/benchmarks:read_events")
    penstock = build("//tools:penstock")
    report = Report()
    writing(report, writer)
    reading(report, writer, reader, penstock)
    report.exit()


if __name__ == "__main__":
    main()

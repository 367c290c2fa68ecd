"""Writing and reading event files, beside a bare loop and TensorBoard's own writer and server."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import tensorboard_data_server
from harness import Report, build, measure
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

ROUNDS = 7
EVENTS = 1_000_000
READ_EVENTS = 2_000_000
SLOW_EVENTS = 30_000
TAG = "train/loss"


class Cost(NamedTuple):
    # For one event: the greater of the time that passed and the CPU time of all threads.
    nanoseconds: float
    peak_mib: float


def native(*command: object, count: int) -> Cost:
    seconds, cpu_seconds, kib = map(float, measure(*command, count).output.split())
    return Cost(max(seconds, cpu_seconds) / count * 1e9, kib / 1024)


def python_nanoseconds(work: Callable[[], None]) -> float:
    start, cpu_start = time.perf_counter(), time.process_time()
    work()
    return max(time.perf_counter() - start, time.process_time() - cpu_start) / SLOW_EVENTS * 1e9


def python_write() -> None:
    with tempfile.TemporaryDirectory() as logs:
        writer = EventFileWriter(logs)
        for step in range(SLOW_EVENTS):
            summary = Summary(value=[Summary.Value(tag=TAG, simple_value=step)])
            writer.add_event(Event(wall_time=time.time(), step=step, summary=summary))
        writer.close()


def rust_read(logs: str) -> float:
    """Returns the CPU time for one scalar that TensorBoard's Rust server takes to load `logs`."""
    command = [tensorboard_data_server.server_binary(), "--logdir", logs, "--reload", "once", "-v"]
    command += ["--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        if not any(b"Finished load cycle" in line for line in server.stderr or []):
            sys.exit("TensorBoard's Rust server did not load the scalars")
        server.terminate()
        usage = os.wait4(server.pid, 0)[2]
    return (usage.ru_utime + usage.ru_stime) / READ_EVENTS * 1e9


def summarize(penstock: Path, logs: str) -> float:
    """Returns the same for `penstock events --summary`, which also keeps a sample of each curve."""
    result = measure(penstock, "events", logs, "--summary")
    if str(READ_EVENTS) not in result.output.split():
        sys.exit(f"penstock events did not read every scalar:\n{result.output}")
    return result.cpu_seconds / READ_EVENTS * 1e9


def report_memory(report: Report, doing: str, usual: Cost, tenfold: Cost) -> None:
    report.figure(f"peak memory, {doing} {EVENTS:,} scalars", usual.peak_mib, "MiB")
    growth = tenfold.peak_mib / usual.peak_mib
    report.at_most("  growth with ten times as many", growth, "times", 1.1)


def writing(report: Report, writer: Path) -> None:
    def write(way: str, count: int) -> Cost:
        with tempfile.TemporaryDirectory() as logs:
            return native(writer, way, logs, count=count)

    # In turns, so that a change in the machine's load meets both.
    rounds = [[write(way, EVENTS) for way in ("floor", "writer")] for _ in range(ROUNDS)]
    floor, ours = map(min, zip(*rounds, strict=True))
    report.figure("a bare loop, one record", floor.nanoseconds, "ns")
    report.figure("Writer::Scalar", ours.nanoseconds, "ns")
    report.at_most("  beside the bare loop", ours.nanoseconds / floor.nanoseconds, "times", 2)

    python = min(python_nanoseconds(python_write) for _ in range(3))
    report.figure("TensorBoard's EventFileWriter", python, "ns")
    report.at_least("  Writer::Scalar is cheaper by", python / ours.nanoseconds, "times", 200)

    one_call = min(write("one-call", SLOW_EVENTS) for _ in range(ROUNDS))
    report.figure("LogScalar", one_call.nanoseconds, "ns")
    report_memory(report, "writing", ours, write("writer", 10 * EVENTS))


def reading(report: Report, writer: Path, reader: Path, penstock: Path) -> None:
    @contextlib.contextmanager
    def logs(count: int) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            measure(writer, "writer", folder, count)
            yield folder

    with logs(READ_EVENTS) as many:
        rounds = [(summarize(penstock, many), rust_read(many)) for _ in range(ROUNDS)]
    summary, rust = map(min, zip(*rounds, strict=True))
    report.figure("penstock events --summary, one scalar", summary, "ns")
    report.figure("TensorBoard's Rust server", rust, "ns")
    report.at_least("  penstock events is cheaper by", rust / summary, "times", 8)

    with logs(EVENTS) as many:
        ours = min(native(reader, many, count=EVENTS) for _ in range(ROUNDS))
    report.figure("Reader::Read, one scalar", ours.nanoseconds, "ns")
    with logs(10 * EVENTS) as most:
        report_memory(report, "reading", ours, native(reader, most, count=10 * EVENTS))


def main() -> None:
    writer = build("//tests/benchmarks:write_events")
    reader = build("//tests/benchmarks:read_events")
    report = Report()
    writing(report, writer)
    reading(report, writer, reader, build("//tools:penstock"))
    report.exit()


if __name__ == "__main__":
    main()

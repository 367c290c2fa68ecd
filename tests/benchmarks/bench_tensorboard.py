"""Writing and reading event files, beside a bare loop and TensorBoard's own Python classes."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import Report, build, measure
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

ROUNDS = 7
EVENTS = 1_000_000
SLOW_EVENTS = 30_000


class Cost(NamedTuple):
    # For one event: the greater of the time that passed and the CPU time of all threads.
    nanoseconds: float
    peak_mib: float


def native(program: Path, way: str, folder: Path, count: int) -> Cost:
    with tempfile.TemporaryDirectory(dir=folder) as logs:
        seconds, cpu_seconds, kib = map(float, measure(program, way, logs, count).output.split())
    return Cost(max(seconds, cpu_seconds) / count * 1e9, kib / 1024)


def python_nanoseconds(folder: Path) -> float:
    with tempfile.TemporaryDirectory(dir=folder) as logs:
        start, cpu_start = time.perf_counter(), time.process_time()
        writer = EventFileWriter(logs)
        for step in range(SLOW_EVENTS):
            summary = Summary(value=[Summary.Value(tag="train/loss", simple_value=step)])
            writer.add_event(Event(wall_time=time.time(), step=step, summary=summary))
        writer.close()
        return max(time.perf_counter() - start, time.process_time() - cpu_start) / SLOW_EVENTS * 1e9


def writing(report: Report, folder: Path) -> None:
    program = build("//tests/benchmarks:write_events")
    # In turns, so that a change in the machine's load meets both.
    rounds = [
        [native(program, way, folder, EVENTS) for way in ("floor", "writer")] for _ in range(ROUNDS)
    ]
    floor, ours = map(min, zip(*rounds, strict=True))
    report.figure("a bare loop, one record", floor.nanoseconds, "ns")
    report.figure("Writer::Scalar", ours.nanoseconds, "ns")
    report.at_most("  beside the bare loop", ours.nanoseconds / floor.nanoseconds, "times", 2)

    python = min(python_nanoseconds(folder) for _ in range(3))
    report.figure("TensorBoard's EventFileWriter", python, "ns")
    report.at_least("  Writer::Scalar is cheaper by", python / ours.nanoseconds, "times", 200)

    one_call = min(native(program, "one-call", folder, SLOW_EVENTS) for _ in range(ROUNDS))
    report.figure("LogScalar", one_call.nanoseconds, "ns")

    longer = native(program, "writer", folder, 10 * EVENTS)
    report.figure(f"peak memory, writing {EVENTS:,} scalars", ours.peak_mib, "MiB")
    report.at_most("  growth with ten times as many", longer.peak_mib / ours.peak_mib, "times", 1.1)


def main(folder: Path) -> None:
    report = Report()
    writing(report, folder)
    report.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Real TensorBoard serves what the event writer logs."""

import time

import pytest
from tensorboard_server import READERS, poll, serve

EXPECTED = {
    ("writer", "train/loss"): [(step, step / 4) for step in range(10000)],
    ("writer", "odd values"): [(0, 0), (1, "NaN"), (2, "Infinity"), (3, "-Infinity")],
    ("writer", '損失 "a" & b'): [(2**40, 1)],
    ("writer", "x" * 300): [(-1, 2)],
    ("one-call", "accuracy"): [(0, 0), (1, 1), (2, 2)],
}


@pytest.mark.parametrize("reader", READERS)
def test_serves_every_scalar(built, run, tmp_path, reader):
    program = built("//tests/conformance:log_scalars")
    start = time.time()
    result = run(program, "logs")
    end = time.time()
    assert result.returncode == 0, result.stderr

    with serve(tmp_path / "logs", reader) as tensorboard:
        assert poll(tensorboard.curves, lambda curves: curves == EXPECTED) == EXPECTED
        points = tensorboard.get("scalars/scalars", run="one-call", tag="accuracy")
        assert all(start <= wall_time <= end for wall_time, _, _ in points)

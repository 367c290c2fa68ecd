"""A step that logs to a real MinIO, and a real TensorBoard that watches it there."""

import contextlib
import json
import os
import re
import subprocess
import time
import uuid
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from minio_server import PASSWORD, USER, Minio
from tensorboard_server import poll, serve

STEP = "//tests/integration/boards:log_curve_program"
LOG_LIVE = "//tests/conformance:log_live"
# The default of LiveOptions.
INTERVAL = 2


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with contextlib.closing(Minio(tmp_path_factory.mktemp("minio"))) as server:
        yield server


@pytest.fixture
def bucket(minio, monkeypatch, tmp_path):
    settings = {
        "AWS_ENDPOINT_URL": minio.url,
        "S3_ENDPOINT": minio.url,
        "AWS_ACCESS_KEY_ID": USER,
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
        "TMPDIR": str(tmp_path),
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    # The server answers 503 until it has formatted its disk.
    patient = Config(retries={"max_attempts": 10})
    store = boto3.Session().resource("s3", endpoint_url=minio.url, config=patient)
    return store.create_bucket(Bucket=uuid.uuid4().hex)


@contextlib.contextmanager
def pod(program, bucket, folder):
    """Starts the step as Kubeflow's launcher would. It logs 20 points a second without end."""
    logs = {"uri": f"minio://{bucket.name}/run/log-curve/id/logs", "customPath": f"{folder}/logs"}
    values = {"level": 1, "first": 0, "steps": 10**9, "pause": 0.05, "watch": "", "fails": False}
    executor_input = {
        "inputs": {"parameterValues": values | {"tensorboard-item-1": 0.1}},
        "outputs": {"artifacts": {"logs": {"artifacts": [logs]}}, "outputFile": f"{folder}/out"},
    }
    run = {"board": "tensorboard_logs", "name": "", "labels": ["rate"]}
    env = os.environ | {"KFP_POD_NAME": "pod", "PENSTOCK_BOARD_RUN_logs": json.dumps(run)}
    process = subprocess.Popen([program, "--executor-input", json.dumps(executor_input)], env=env)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_tensorboard_follows_a_step_until_it_is_killed(built, bucket, minio, tmp_path):
    program = built(STEP, LOG_LIVE)
    board = f"s3://{bucket.name}/run/tensorboard_logs"
    # Only the Python reader knows S3. It reloads every 5 seconds unless it is told otherwise.
    with (
        serve(board, "python", reload_interval=5) as tensorboard,
        pod(program, bucket, tmp_path) as step,
    ):
        times = []
        delays = []

        def look():
            if "rate=0.1" in tensorboard.get("scalars/tags"):
                points = tensorboard.get("scalars/scalars", run="rate=0.1", tag="y")
                assert [number for _, number, _ in points] == list(range(len(points)))
                delays.extend(time.time() - logged for logged, _, _ in points[len(times) :])
                times[:] = [logged for logged, _, _ in points]
            return times

        poll(look, lambda _: len(times) > 100)
        assert delays
        print(f"the longest delay was {max(delays):.1f} s")
        assert max(delays) < 10

        # An upload fails or waits meanwhile, and the curve goes on without a gap.
        with minio.stalled():
            time.sleep(INTERVAL)
        time.sleep(1.7 * INTERVAL)
        step.kill()
        killed = time.time()
        poll(look, lambda _: killed - times[-1] < INTERVAL or time.time() - killed > 10)
        print(f"the kill lost {killed - times[-1]:.1f} s")
        assert killed - times[-1] < INTERVAL


def start(program, uri, count):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen([program, uri, str(count)], text=True, **pipes)
    assert process.stdout.readline() == "logged\n"
    return process


def test_the_objects_hold_every_point(built, bucket, penstock, tmp_path):
    process = start(built(LOG_LIVE), f"s3://{bucket.name}/a b=(é)%2f", 200_000)
    assert process.communicate() == ("", "")
    objects = list(bucket.objects.filter(Prefix="a b=(é)%2f/"))
    assert len(objects) > 1
    for each in objects:
        bucket.download_file(each.key, tmp_path / Path(each.key).name)
    rows = penstock("events", ".").stdout.splitlines()[1:]
    assert [int(row.split(",")[-3]) for row in rows] == list(range(200_000))


def test_a_stalled_server_holds_up_no_call_and_fills_no_memory(built, bucket, minio, tmp_path):
    program = built(LOG_LIVE)
    with minio.stalled():
        process = start(program, f"minio://{bucket.name}/run", 3_000_000)
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
        _, errors = process.communicate(timeout=8)
    assert process.returncode == 1
    lost = re.search(r"the last (\d+) bytes of TensorBoard events did not reach minio://", errors)
    assert int(lost[1]) > 100e6
    assert int(peak[1]) * 1024 < 50e6
    assert not list(tmp_path.glob("penstock-events-*"))

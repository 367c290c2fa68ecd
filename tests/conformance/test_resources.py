"""Requests and pretended GPUs in real runs, and measured usage against GNU time."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type"

import json
import os
import statistics
import sys

import pytest
from container_engine import IMAGE
from kfp import dsl

NO_GPUS = {name: value for name, value in os.environ.items() if not name.startswith("CUDA_")}
SHOW = 'echo "[${CUDA_VISIBLE_DEVICES-unset}]"'


@dsl.container_component
def step(script: str, text: dsl.OutputPath(str)):
    """Its output is what the script prints."""
    return dsl.ContainerSpec(IMAGE, ["sh", "-ec", 'sh -ec "$0" > "$1"'], [script, text])


def with_gpus(task, count):
    return task.set_accelerator_type("nvidia.com/gpu").set_accelerator_limit(count)


@pytest.fixture
def tasks_of(penstock):
    def run_pipeline(path, *flags, env=NO_GPUS):
        done = penstock("run", path, "--json", *flags, env=env)
        assert done.returncode == 0, done.stderr
        return sorted(json.loads(done.stdout)["tasks"], key=lambda task: task["path"])

    return run_pipeline


def texts(tasks):
    return [task["outputs"]["text"].strip() for task in tasks]


def test_eight_tasks_never_share_one_of_two_gpus(tasks_of, compiled):
    @dsl.pipeline
    def sweep():
        # A task fails if another has its device.
        script = (
            f"mkdir gpu$CUDA_VISIBLE_DEVICES; sleep 0.05; rmdir gpu$CUDA_VISIBLE_DEVICES; {SHOW}"
        )
        for _ in range(8):
            with_gpus(step(script=script), 1).set_caching_options(False)

    tasks = tasks_of(compiled(sweep), "--on-host", "--gpus", "0,1", "--jobs", "8")
    assert set(texts(tasks)) == {"[0]", "[1]"}
    assert texts(tasks) == [f"[{task['gpus'][0]}]" for task in tasks]


def test_the_number_of_gpus_counts_for_the_cache_and_not_their_names(tasks_of, compiled):
    @dsl.pipeline
    def three(count: int):
        step(script=SHOW)
        with_gpus(step(script=SHOW + " # all"), count)
        with_gpus(step(script=SHOW), 2).set_env_variable("CUDA_VISIBLE_DEVICES", "1")

    def run(count, visible):
        env = NO_GPUS | {"CUDA_VISIBLE_DEVICES": visible}
        return tasks_of(compiled(three), "--on-host", "--param", f"count={count}", env=env)

    assert texts(run(2, "4,6")) == ["[]", "[4,6]", "[6]"]
    assert [task["state"] for task in run(2, "1,0")] == ["CACHED"] * 3
    assert [task["state"] for task in run(2, "3")] == ["CACHED", "SUCCEEDED", "SUCCEEDED"]


def test_a_container_gets_its_devices_and_has_no_figures(tasks_of, compiled, podman, tmp_path):
    @dsl.pipeline
    def two():
        step(script="echo $NVIDIA_VISIBLE_DEVICES $DEVICE")
        with_gpus(step(script="echo $NVIDIA_VISIBLE_DEVICES $DEVICE"), 1)

    # This Podman passes the device's name as a variable, since there is no such device.
    engine = tmp_path / "engine"
    engine.write_text('#!/bin/bash\nexec podman "${@/#--device=/--env=DEVICE=}"\n')
    engine.chmod(0o755)
    env = {name: value for name, value in podman.env.items() if not name.startswith("CUDA_")}
    tasks = tasks_of(compiled(two), "--gpus", "3,5", "--engine", engine, env=env)
    assert texts(tasks) == ["void", "3 nvidia.com/gpu=3"]
    assert not any({"cpu_seconds", "peak_memory_bytes"} & task.keys() for task in tasks)


@pytest.mark.parametrize("observing", [[], ["--no-observe"]])
@pytest.mark.parametrize(
    "script",
    [
        ":",
        f"{sys.executable} -c 'bytes([1]) * (60 << 20)'",
        "for size in 20M 40M; do dd if=/dev/zero of=/dev/null bs=$size count=1 & done; wait",
    ],
    ids=["tiny", "python", "children"],
)
def test_peak_memory_is_that_of_gnu_time(tasks_of, compiled, run, tmp_path, script, observing):
    @dsl.pipeline
    def repeats():
        # A tiny program's peak varies with the addresses that it is given.
        for _ in range(9):
            step(script=script).set_caching_options(False)

    tasks = tasks_of(compiled(repeats), "--on-host", *observing)
    theirs = []
    for task in tasks:
        run("/usr/bin/time", "-f%M", "-opeak", *task["command"][:-1], "text", check=True)
        theirs.append(int((tmp_path / "peak").read_text()) * 1024)
    ours = statistics.median(task["peak_memory_bytes"] for task in tasks)
    assert ours == pytest.approx(statistics.median(theirs), rel=0.1)

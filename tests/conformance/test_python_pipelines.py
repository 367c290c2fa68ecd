"""Pipelines of Python function components, on the host. Python's local runner gets many wrong."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type, type-arg, no-any-return"

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from kfp import dsl, kubernetes
from kfp.dsl import Dataset, Input, Metrics, Model, Output

component = dsl.component(base_image="python:3.11", install_kfp_package=False)


@pytest.fixture(autouse=True)
def peers_python(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def on_host(penstock, compiled):
    def run_pipeline(pipeline, *flags, state="SUCCEEDED"):
        done = penstock("run", compiled(pipeline), "--on-host", "--json", *flags)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert result["state"] == state, done.stderr
        notes = [line for line in done.stderr.splitlines() if " locally" in line]
        return result | {"notes": "\n".join(notes)}

    return run_pipeline


def by_name(result):
    return {task["name"]: task for task in result["tasks"]}


@dsl.container_component
def sh(script: str, argument: str = ""):
    """For tasks that need no Python, which takes a while to start."""
    return dsl.ContainerSpec(image="busybox", command=["sh", "-ec"], args=[script, argument])


@component
def facts() -> NamedTuple("Facts", [("base", int), ("items", list), ("word", str)]):
    return 100, [{"n": 1, "keep": "yes"}, {"n": 2, "keep": "no"}, {"n": 3, "keep": "yes"}], "on"


@component
def add(a: int, b: int) -> int:
    return a + b


@component
def show(values: list) -> str:
    return repr(values)


@component
def write(text: str, data: Output[Dataset]):
    with open(data.path, "w") as file:
        file.write(text)
    data.metadata["length"] = len(text)


@component
def read(data: Input[Dataset], extra: Input[Dataset] = None) -> str:
    with open(data.path) as file:
        return f"{file.read()} {data.metadata} {extra}"


def test_loops_keep_items_upstream_outputs_and_integers_apart(on_host):
    @dsl.pipeline
    def loops() -> str:
        known = facts()
        with dsl.ParallelFor(known.outputs["items"]) as item, dsl.If(item.keep == "yes"):
            total = add(a=item.n, b=known.outputs["base"])
        return show(values=dsl.Collected(total.output)).output

    assert on_host(loops)["outputs"] == {"Output": "[101, 103]"}


def test_an_empty_loop_collects_an_empty_list(on_host):
    @dsl.pipeline
    def empty(items: list[int]) -> str:
        with dsl.ParallelFor(items) as item:
            total = add(a=item, b=1)
        return show(values=dsl.Collected(total.output)).output

    assert on_host(empty, "--param", "items=[]")["outputs"] == {"Output": "[]"}


def test_a_branch_on_a_named_output_gives_its_artifact(on_host):
    @dsl.pipeline
    def branches() -> str:
        with dsl.If(facts().outputs["word"] == "on"):
            taken = write(text="then")
        with dsl.Else():
            other = write(text="otherwise")
        return read(data=dsl.OneOf(taken.output, other.output)).output

    assert on_host(branches)["outputs"] == {"Output": "then {'length': 4} None"}


def test_a_value_with_an_apostrophe_is_compared_as_text(on_host):
    @dsl.pipeline
    def quoted(left: str, right: str):
        with dsl.If(left == right):
            sh(script="true")

    result = on_host(quoted, "--param", "left=it's", "--param", "right=it's")
    assert by_name(result)["sh"]["state"] == "SUCCEEDED"


def test_a_quote_in_a_condition_works_if_escaped_and_is_else_not_false(on_host, penstock, compiled):
    @dsl.pipeline
    def quoted(word: str = "it's"):
        with dsl.If(word == "it's"):
            sh(script="true")

    assert by_name(on_host(quoted))["sh"]["state"] == "SUCCEEDED"

    # Until 2.18, the Python SDK did not escape the quote.
    path = compiled(quoted)
    spec = yaml.safe_load(path.read_text())
    policy = spec["root"]["dag"]["tasks"]["condition-1"]["triggerPolicy"]
    policy["condition"] = policy["condition"].replace('"', "'")
    path.write_text(yaml.safe_dump(spec))
    done = penstock("run", path, "--on-host")
    assert done.returncode == 1
    assert "condition-1" in done.stderr


def test_another_variable_or_host_program_is_no_cache_hit(on_host, tmp_path):
    @dsl.container_component
    def script():
        return dsl.ContainerSpec(image="busybox", command=["./script"])

    def state(text, value):
        @dsl.pipeline
        def scripted():
            script().set_env_variable("VALUE", value)

        (tmp_path / "script").write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "script").chmod(0o755)
        return on_host(scripted, "--reuse", "script")["tasks"][0]["state"]

    assert state("echo 1", "a") == "SUCCEEDED"
    assert state("echo 1", "a") == "CACHED"
    assert state("echo 1", "b") == "SUCCEEDED"
    assert state("echo 2", "a") == "SUCCEEDED"


def test_a_missing_field_fails_the_run(on_host):
    @dsl.pipeline
    def fields(items: list):
        with dsl.ParallelFor(items) as item:
            sh(script="true", argument=item.b)

    assert "'b'" in on_host(fields, "--param", 'items=[{"a": "x"}]', state="FAILED")["message"]


def test_more_than_two_iterations_run_at_once(on_host):
    @dsl.pipeline
    def meeting():
        with dsl.ParallelFor(["a", "b", "c"]) as item:
            script = 'touch "$0"; until [ -e a -a -e b -a -e c ]; do sleep 0.01; done'
            kubernetes.set_timeout(sh(script=script, argument=item), 60)

    assert len(on_host(meeting, "--jobs", "3")["tasks"]) == 3


def test_a_task_after_an_exit_group_waits_for_it(on_host, tmp_path):
    @dsl.pipeline
    def ordered():
        with dsl.ExitHandler(sh(script="true")) as group:
            sh(script="sleep 0.3; echo body >> log")
        sh(script="echo after >> log").after(group)

    on_host(ordered, "--jobs", "3")
    assert (tmp_path / "log").read_text() == "body\nafter\n"


def test_tasks_that_outlast_a_failure_see_it(on_host):
    @component
    def report(status: dsl.PipelineTaskFinalStatus) -> str:
        return status.state

    @component
    def fail() -> str:
        raise ValueError("no")

    @dsl.pipeline
    def failing():
        with dsl.ExitHandler(report()):
            with dsl.ParallelFor(["true", "false"]) as item:
                sh(script=item)
            sh(script="true", argument=fail().output).ignore_upstream_failure()

    tasks = by_name(on_host(failing, state="FAILED"))
    assert tasks["report"]["outputs"] == {"Output": "FAILED"}
    assert "ValueError: no" in Path(tasks["fail"]["log"]).read_text()
    assert tasks["sh-2"]["state"] == "SUCCEEDED"


def test_artifacts_come_from_paths_importers_and_loops(on_host, tmp_path):
    @component
    def join(given: Dataset, imported: Dataset, parts: list[Dataset]) -> Model:
        model = Model(uri=dsl.get_uri(), metadata=imported.metadata)
        with open(model.path, "w") as file:
            for artifact in [given, imported, *parts]:
                with open(artifact.path) as part:
                    file.write(part.read())
        return model

    @dsl.pipeline
    def gather(data: Dataset, uri: str) -> Model:
        imported = dsl.importer(uri, Dataset, metadata={"from": uri})
        with dsl.ParallelFor(["c", "d"]) as item:
            part = write(text=item)
        return join(given=data, imported=imported.output, parts=dsl.Collected(part.output)).output

    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(name)
    result = on_host(gather, "--param", "data=a.csv", "--param", "uri=b.csv", "--root", ".")
    assert Path(result["outputs"]["Output"]).read_text() == "abcd"
    assert (tmp_path / "a.csv").read_text() == "a"


def test_each_setting_without_effect_is_named(on_host):
    @dsl.pipeline(pipeline_root="gs://bucket/root")
    def settings():
        claim = kubernetes.CreatePVC(pvc_name="mine", access_modes=["ReadWriteOnce"], size="1Gi")
        task = sh(script='[ "$0" = mine ]', argument=claim.outputs["name"])
        task.set_cpu_request("1").set_memory_limit("1Gi")
        task.set_accelerator_type("nvidia.com/gpu").set_accelerator_limit(1)
        kubernetes.mount_pvc(task, claim.outputs["name"], "/data")
        kubernetes.add_node_selector(task, "disk", "ssd")
        kubernetes.DeletePVC(pvc_name=claim.outputs["name"]).after(task)

    result = on_host(settings)
    assert [task["state"] for task in result["tasks"]] == ["SUCCEEDED"] * 3
    assert result["notes"].replace(" has no effect locally", "").splitlines() == [
        "note: defaultPipelineRoot",
        "note: kubernetes.nodeSelector (task 'sh')",
        "note: a process's memory limit is not enforced locally (task 'sh')",
    ]


def test_a_timeout_ends_each_attempt(on_host):
    @dsl.pipeline
    def slow():
        task = sh(script='[ "$KFP_RETRY_INDEX" = 1 ] || sleep 600').set_retry(1)
        kubernetes.set_timeout(task, 1)

    assert by_name(on_host(slow))["sh"]["attempts"] == 2


def test_no_daemon_outlives_a_canceled_run(built, compiled, tmp_path):
    @dsl.pipeline
    def daemons():
        first = sh(
            script="setsid sh -c 'touch up; exec sleep 600' > pipe & until [ -e up ]; do :; done"
        )
        sh(script="setsid sh -c 'echo; exec sleep 600' > pipe & wait").after(first)

    # Reading the pipe ends only once all who hold it open have gone.
    os.mkfifo(tmp_path / "pipe")
    command = [built("//tools:penstock"), "run", compiled(daemons), "--on-host"]
    with subprocess.Popen(command, cwd=tmp_path) as runner, open(tmp_path / "pipe", "rb") as pipe:
        assert pipe.readline() == b"\n"
        runner.send_signal(signal.SIGINT)
        assert runner.wait(60) == 1
        assert select.select([pipe], [], [], 60)[0]
        assert pipe.read() == b""


def test_cpp_and_python_pass_artifacts_both_ways(built, run, compiled):
    compiled(write)
    compiled(read)
    done = run(built("//tests/conformance/mixed"), "run", "--on-host", "--json")

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["outputs"] == {"text": "ONE TWO {'length': 7} None"}


def test_a_metric_that_is_not_finite_is_named(on_host):
    @component
    def diverge(scores: Output[Metrics]):
        scores.log_metric("accuracy", 0.5)
        scores.log_metric("loss", float("nan"))

    @dsl.pipeline
    def training():
        diverge()

    result = on_host(training, state="FAILED")
    assert "output 'scores' has metadata 'loss' that holds NaN" in json.dumps(result)

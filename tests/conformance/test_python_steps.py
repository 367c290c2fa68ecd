"""Runs Python components as Penstock's IR has them: in loops under the Python SDK's own local
runner, and behind the wrappers that a cluster needs."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml
from kfp import compiler, dsl

component = dsl.component(base_image="python:3.11", install_kfp_package=False)


@component
def add(a: int, b: int) -> int:
    return a + b


@component
def total(numbers: list) -> int:
    return int(sum(numbers))


@component
def count(n: int) -> list:
    return list(range(n))


@component
def write(n: int, file: dsl.Output[dsl.Dataset]):
    with open(file.path, "w") as out:
        out.write(str(n))


@component
def read(files: dsl.Input[list[dsl.Dataset]]) -> int:
    from pathlib import Path

    return sum(int(Path(file.path).read_text()) for file in files)


@component
def move(moved: dsl.Output[dsl.Dataset], kept: dsl.Output[dsl.Dataset]):
    import os

    if os.environ["KFP_RETRY_INDEX"] == "0":
        raise RuntimeError("the first attempt fails")
    moved.uri += "-elsewhere"


@component
def invert(n: int) -> float:
    return 1 / n if n >= 0 else float("nan")


@pytest.fixture
def compile_ir(built, run, tmp_path):
    for step in add, total, count, write, read, move, invert:
        compiler.Compiler().compile(step, str(tmp_path / f"{step.name}.yaml"))
    program = built("//tests/conformance:python_steps")
    return lambda name: run(program, tmp_path, name, check=True).stdout


@pytest.fixture
def launch(compile_ir, run, tmp_path):
    """Starts an executor's command as a cluster's launcher does. Outputs go to `tmp_path`."""
    executors = yaml.safe_load(compile_ir("wrappers"))["deploymentSpec"]["executors"]

    def start(label, inputs, artifacts=()):
        outputs = {name: {"artifacts": [{"uri": str(tmp_path / name)}]} for name in artifacts}
        given = {
            "inputs": inputs,
            "outputs": {
                "artifacts": outputs,
                "parameters": {"Output": {"outputFile": str(tmp_path / "Output")}},
                "outputFile": str(tmp_path / "answer.json"),
            },
        }
        container = executors[label]["container"]
        words = [
            re.sub(r"{{\$\.outputs\.\w+\['(.+?)'\]\.\w+}}", rf"{tmp_path}/\1", word)
            for word in container["command"] + container["args"]
        ]
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        command = [word.replace("{{$}}", json.dumps(given)) for word in words]
        result = run(*command, env={"PATH": path, "KFP_POD_NAME": "pod"})
        assert result.returncode == 0, result.stderr

    return start


def test_a_reader_of_a_list_does_not_see_the_input_that_opens_the_bucket(launch, tmp_path):
    (tmp_path / "five").write_text("5")
    one = {"artifacts": [{"uri": str(tmp_path / "five")}]}
    launch("exec-read", {"artifacts": {"penstock-bucket": one, "files": one}})
    assert json.loads((tmp_path / "answer.json").read_text())["parameterValues"] == {"Output": 5}


def test_a_retried_producer_tells_the_uris_that_it_chose(launch, tmp_path):
    launch("exec-move", {}, artifacts=["moved", "kept"])
    assert (tmp_path / "penstock-uri-moved").read_text() == f"{tmp_path}/moved-elsewhere"
    assert (tmp_path / "penstock-uri-kept").read_text() == f"{tmp_path}/kept"


@pytest.mark.parametrize(("n", "succeeded"), [(4, "true"), (0, "false"), (-1, "false")])
def test_a_task_that_may_fail_tells_whether_it_did(launch, tmp_path, n, succeeded):
    launch("exec-invert", {"parameterValues": {"n": n}})
    assert (tmp_path / "penstock-succeeded").read_text().strip() == succeeded
    answer = tmp_path / "answer.json"
    if succeeded == "true":
        assert json.loads(answer.read_text())["parameterValues"] == {"Output": 0.25}
    else:
        assert not answer.exists()
        assert (tmp_path / "Output").read_text() == "0"


RUN = """
import json
from kfp import components, local
local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root="root")
outputs = components.load_component_from_file("loops.yaml")(given=[3, 4]).outputs
json.dump(outputs, open("outputs.json", "w"))
"""


def test_each_kind_of_loop_gives_its_result_under_kfp_local(compile_ir, run, tmp_path):
    (tmp_path / "loops.yaml").write_text(compile_ir("loops"))
    result = run(Path(sys.executable), "-c", RUN)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    outputs = json.loads((tmp_path / "outputs.json").read_text())
    assert outputs == {"literal": 23, "input": 27, "output": 303, "nested": 28, "files": 7}

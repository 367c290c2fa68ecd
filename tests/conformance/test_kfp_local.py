"""Runs Penstock's loops under the Python SDK's own local runner."""

import json
import sys
from pathlib import Path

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


RUN = """
import json
from kfp import components, local
local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root="root")
outputs = components.load_component_from_file("loops.yaml")(given=[3, 4]).outputs
json.dump(outputs, open("outputs.json", "w"))
"""


def test_each_kind_of_loop_gives_its_result(built, run, tmp_path):
    for step in add, total, count, write, read:
        compiler.Compiler().compile(step, str(tmp_path / f"{step.name}.yaml"))
    ir = run(built("//tests/conformance:loops"), tmp_path, check=True).stdout
    (tmp_path / "loops.yaml").write_text(ir)
    result = run(Path(sys.executable), "-c", RUN)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    outputs = json.loads((tmp_path / "outputs.json").read_text())
    assert outputs == {"literal": 23, "input": 27, "output": 303, "nested": 28, "files": 7}

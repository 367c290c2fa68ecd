"""Every public component and compiled pipeline works in Penstock, and the result in Python."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from kfp import compiler, components, dsl

CHECKOUT = Path(__file__).resolve().parents[2]
GRAPHS = {
    "XGBoost__Train_and_cross_validate_regression__from_CSV.yaml": "26:16",
    "XGBoost__Train_regression_and_calculate_metrics__from_CSV.yaml": "23:16",
    "components_tests__test_data__retail_product_stockout_prediction_pipeline_component.yaml": (
        "42:16"
    ),
}
# It has two `container` keys. The Python SDK refuses it too.
INVALID = "samples__openvino__deployer.yaml"


@pytest.fixture
def containers(shared):
    files = sorted((shared / "corpus/components_v1").glob("*.yaml"))
    files = [file for file in files if file.name not in {*GRAPHS, INVALID}]
    assert len(files) >= 150
    return files


@pytest.fixture
def pipelines(shared):
    files = sorted((shared / "corpus/ir").glob("*.yaml"))
    assert len(files) >= 143
    return files


@pytest.fixture
def succeed(penstock):
    def run_penstock(*arguments):
        result = penstock(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_penstock


@pytest.fixture(autouse=True)
def fast_yaml(monkeypatch):
    """The Python SDK spends most of its time in PyYAML's pure parser."""
    monkeypatch.setattr(yaml, "safe_load_all", lambda text: yaml.load_all(text, yaml.CSafeLoader))
    monkeypatch.setattr(yaml, "safe_load", lambda text: yaml.load(text, yaml.CSafeLoader))


def check_each(files, check):
    """Calls check(file) for all files, and reports every failure."""
    failures = []
    for file in files:
        try:
            check(file)
        except Exception as error:
            failures.append(f"{file.name}: {error!r:.400}")
    assert not failures, "\n".join(failures)


def test_bindings_build(containers, pipelines, succeed, run, tmp_path):
    (tmp_path / "penstock").symlink_to(CHECKOUT)
    prefix = subprocess.check_output([CHECKOUT / "tools/environment"], text=True).strip()
    gcc = [Path(prefix, "bin/x86_64-conda-linux-gnu-g++"), "-std=c++20", "-fsyntax-only", "-I."]
    warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]

    def build(name, files):
        lines = []
        for number, file in enumerate(files):
            stem = f"{name}{number}"
            succeed("generate", file, "--out", ".", "--stem", stem, "--namespace", stem)
            lines.append(f'#include "{stem}.h"\n')
        (tmp_path / f"{name}.cc").write_text("".join(lines))
        return run(*gcc, *warnings, f"{name}.cc")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for result in pool.map(build, ["v1_", "ir_"], [containers, pipelines]):
            assert result.returncode == 0, result.stderr[:4000]


SAMPLES = {"String": "a", "Integer": 1, "Float": 0.5, "Boolean": True, "List": [1], "Dict": {}}


def use_in_python(text, output):
    """Loads IR with the Python SDK, and compiles a pipeline that has it as a step."""
    component = components.load_component_from_text(text)

    def argument(port):
        if port.type in SAMPLES:
            return SAMPLES[port.type]
        return dsl.importer("gs://bucket/file", dsl.Artifact).output

    @dsl.pipeline(name="user")
    def user():
        inputs = component.component_spec.inputs or {}
        component(**{name: argument(port) for name, port in inputs.items() if not port.optional})

    compiler.Compiler().compile(user, str(output))
    return component


def test_python_uses_compiled_components(containers, succeed, tmp_path):
    def check(file):
        loaded = use_in_python(succeed("compile", file), tmp_path / "user.yaml").component_spec
        spec = yaml.safe_load(file.read_bytes())
        assert len(loaded.inputs or {}) == len(spec.get("inputs") or [])
        assert len(loaded.outputs or {}) == len(spec.get("outputs") or [])

    check_each(containers, check)


def test_python_uses_a_cpp_component(succeed, tmp_path):
    spec = CHECKOUT / "examples/quickstart/steps/train_model.yaml"
    text = succeed("compile", spec, "--image", "example.com/train:1")
    container = use_in_python(text, tmp_path / "user.yaml").component_spec.implementation.container
    assert container.image == "example.com/train:1"
    assert container.command == ["/penstock/bin/train-model"]


@pytest.mark.parametrize("name", GRAPHS)
def test_graphs_name_their_unresolved_children(shared, penstock, name):
    file = shared / "corpus/components_v1" / name
    result = penstock("compile", file)
    assert result.returncode == 1
    first = result.stderr.splitlines()[0]
    assert first.startswith(f"{file}:{GRAPHS[name]}: error: ")
    assert "unresolved" in first


def test_both_refuse_the_invalid_component(shared, penstock):
    file = shared / "corpus/components_v1" / INVALID
    result = penstock("check", file)
    assert result.returncode == 1
    assert f"{file}:44:3: error: duplicate key 'container'" in result.stderr
    with pytest.raises(TypeError):
        components.load_component_from_file(str(file))


def test_ir_passes_check(pipelines, succeed):
    succeed("check", *pipelines)


def test_ir_comes_back_equal(pipelines, succeed):
    def documents(text):
        return [document for document in yaml.safe_load_all(text) if document]

    def check(file):
        assert documents(succeed("compile", file)) == documents(file.read_bytes())

    check_each(pipelines, check)


def test_each_is_a_step_of_a_cpp_pipeline(containers, pipelines, built, run):
    result = run(built("//tests/conformance:add_as_step"), *containers, *pipelines)
    assert result.returncode == 0, result.stderr[:4000]
    assert int(result.stdout) == len(containers) + len(pipelines)


def test_ir_is_drawn_with_every_task(pipelines, succeed):
    def count(spec, component):
        tasks = component.get("dag", {}).get("tasks", {}).values()
        used = (spec["components"][task["componentRef"]["name"]] for task in tasks)
        return 1 + sum(count(spec, each) for each in used)

    def check(file):
        spec = next(yaml.safe_load_all(file.read_bytes()))
        drawing = succeed("graph", file)
        assert drawing.count("fillcolor=") == count(spec, spec["root"])
        assert "pipelinechannel" not in drawing
        assert "parameter_values" not in drawing

    check_each(pipelines, check)


ARGUMENTS = {
    "STRING": "gs://bucket/file",
    "NUMBER_INTEGER": "1",
    "NUMBER_DOUBLE": "0.5",
    "BOOLEAN": "true",
    "LIST": "[]",
    "STRUCT": "{}",
}


def required_inputs(file):
    inputs = next(yaml.safe_load_all(file.read_bytes()))["root"].get("inputDefinitions", {})
    for name, port in inputs.get("parameters", {}).items():
        if not port.get("isOptional") and "defaultValue" not in port:
            sample = ARGUMENTS[port.get("parameterType") or port["type"]]
            yield f"--param={name}={port.get('literals', [sample])[0]}"
    for name, port in inputs.get("artifacts", {}).items():
        if not port.get("isOptional"):
            yield f"--param={name}={file}"


def test_ir_dry_runs(pipelines, penstock, tmp_path):
    def check(file):
        done = penstock("run", file, "--dry-run", "--json", *required_inputs(file))
        assert done.returncode == 0, done.stderr[-350:]
        states = {task["state"] for task in json.loads(done.stdout)["tasks"]}
        assert states <= {"PLANNED", "SKIPPED"}
        assert "PLANNED" in states

    check_each(pipelines, check)
    assert list(tmp_path.iterdir()) == []

"""Checkpoints in containers, after the runner is killed, and in the Python SDK's eyes."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from container_engine import IMAGE, Podman
from kfp import components

PACKAGE = "//tests/integration/checkpoints"

# It saves what it read, and then does what its input says. The next attempt gives what was saved.
SPEC = """
name: Keep
inputs: [{name: then, type: String}, {name: state, type: Checkpoint}]
outputs: [{name: out, type: Model}]
implementation:
  container:
    image: %s
    command:
    - sh
    - -ec
    - |
      if [ -e "$1/saved" ]; then cp "$1/saved" "$2"; exit; fi
      cat settings >"$1/new" || echo none >"$1/new"
      mv "$1/new" "$1/saved"
      eval "$0"
    - {inputValue: then}
    - {checkpointPath: state}
    - {outputPath: out}
"""


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "keep.yaml"
    path.write_text(SPEC % IMAGE)
    return path


def state_of(result):
    return json.loads(result.stdout)["tasks"][0]["state"]


def test_a_container_goes_on_when_resumed_and_is_then_cached(penstock, podman, spec, tmp_path):
    def start(*flags):
        return penstock("run", spec, "--param", "then=exit 1", "--json", *flags, env=podman.env)

    assert state_of(start()) == "FAILED"
    assert state_of(start("--resume", "last")) == "SUCCEEDED"
    assert not list(tmp_path.glob(".penstock/runs/*/checkpoints"))
    assert state_of(start("--reuse", "keep")) == "CACHED"


def test_a_container_may_not_link_an_output_into_it(penstock, podman, spec):
    result = penstock("run", spec, "--param", 'then=ln -s "$1/saved" "$2"', env=podman.env)
    assert "leads into its checkpoint folder" in result.stderr


@pytest.mark.parametrize(("edit", "state"), [(False, "SUCCEEDED"), (True, "FAILED")])
def test_a_killed_runner_knows_what_the_task_had_read(built, penstock, spec, tmp_path, edit, state):
    (tmp_path / "settings").write_text("old")
    then = "then=[ ! -e resumed ] || exit 1; sleep 100"
    command = ["run", spec, "--on-host", "--param", then, "--json"]
    with subprocess.Popen([built("//tools:penstock"), *command], cwd=tmp_path) as runner:
        while not list(tmp_path.glob(".penstock/runs/*/checkpoints/*/saved")):
            assert runner.poll() is None
            time.sleep(0.02)
        runner.kill()
    (tmp_path / "resumed").touch()
    if edit:
        (tmp_path / "settings").write_text("new")
    assert state_of(penstock(*command, "--resume", "last")) == state


def test_trainers_in_their_images_run_41_more_epochs(built, run):
    program = built(f"{PACKAGE}:image")
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:
        engine = Podman(Path(folder))
        engine.make_image("docker.io/library/busybox:1.37.0")
        engine("load", "--quiet", "--input", program.with_suffix(".tar"))
        result = run(program, "run", "--in-images", "--json", env=engine.env)
    assert json.loads(result.stdout)["outputs"] == {
        "program_sum": 200,
        "program_epochs": 41,
        "shell_sum": 200,
        "shell_epochs": 41,
    }


def test_the_python_sdk_loads_the_ir(built, run, tmp_path):
    assert run(built(f"{PACKAGE}:interrupted"), "compile", "-o", "ir.yaml").returncode == 0
    assert components.load_component_from_file(str(tmp_path / "ir.yaml")).name == "interrupted"


def test_submit_refuses_a_spec_alone(penstock, spec, start_kfp_server):
    server = start_kfp_server()
    result = penstock("submit", spec, "--param", "then=true", "--host", server.url)
    assert result.returncode != 0
    assert "input 'state' is a checkpoint" in result.stderr

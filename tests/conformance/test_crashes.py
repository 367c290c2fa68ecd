"""What a log holds after a bad end, in a real container and with a real Python."""

import json
import sys
from pathlib import Path

import pytest
from container_engine import IMAGE


@pytest.mark.parametrize(
    ("how", "status", "function"),
    [("null", 139, "WriteNowhere"), ("overflow", 139, "Recurse"), ("abort", 134, "Misbehave")],
)
def test_the_first_process_of_an_image_names_the_function(
    built, podman, run, how, status, function
):
    image = built("//tests/integration/crashes:image")
    podman("load", "--quiet", "--input", image.with_suffix(".tar"))
    reference = image.with_suffix(".reference").read_text().strip()
    given = {
        "inputs": {"parameterValues": {"how": how, "in_thread": how == "overflow"}},
        "outputs": {"outputFile": "/tmp/output.json"},
    }
    command = ["/penstock/bin/crasher", "--executor-input", json.dumps(given)]
    try:
        result = run("podman", "run", "--rm", "--pull=never", reference, *command, env=podman.env)
    finally:
        # Other tests expect this Podman to have only its own image.
        podman("rmi", reference)
    assert result.returncode == status, result.stderr
    assert f" in (anonymous namespace)::{function}(" in result.stderr.splitlines()[-1]


def log_of(penstock, folder, container, *flags, **options):
    spec = folder / "step.json"
    spec.write_text(json.dumps({"name": "Step", "implementation": {"container": container}}))
    (task,) = json.loads(penstock("run", spec, "--json", *flags, **options).stdout)["tasks"]
    return Path(task["log"]).read_text()


def test_a_python_that_is_killed_loses_nothing(penstock, tmp_path):
    code = "import os; print('line'); print('unfinished', end=''); os.kill(os.getpid(), 9)"
    container = {"image": "python", "command": [sys.executable, "-c", code]}
    assert log_of(penstock, tmp_path, container, "--on-host") == "line\nunfinished"


def test_python_in_a_container_is_unbuffered_unless_the_step_says_otherwise(
    penstock, podman, tmp_path
):
    container = {"image": IMAGE, "command": ["sh", "-c", 'echo "<$PYTHONUNBUFFERED>"']}
    assert log_of(penstock, tmp_path, container, env=podman.env) == "<1>\n"
    container["env"] = {"PYTHONUNBUFFERED": ""}
    assert log_of(penstock, tmp_path, container, env=podman.env) == "<>\n"

"""`penstock run` with real Podman."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type"

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from container_engine import IMAGE
from kfp import dsl, kubernetes


def shell(script, *arguments, image=IMAGE):
    return dsl.ContainerSpec(image=image, command=["sh", "-ec", script], args=list(arguments))


@dsl.container_component
def step(script: str, text: dsl.OutputPath(str)):
    """Its output is what the script prints."""
    return shell('sh -ec "$0" > "$1"', script, text)


@pytest.fixture
def run_in_podman(podman, penstock, compiled):
    """Returns the tasks by name, having checked the run's state and that no container is left."""

    def run_pipeline(pipeline, *flags, state="SUCCEEDED"):
        done = penstock("run", compiled(pipeline), "--json", *flags, env=podman.env)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert result["state"] == state, done.stderr
        assert podman.containers() == []
        return {task["name"]: task for task in result["tasks"]}

    return run_pipeline


def test_inputs_are_read_only_and_other_files_out_of_sight(run_in_podman, tmp_path):
    @dsl.container_component
    def copy(data: dsl.Input[dsl.Dataset], copied: dsl.Output[dsl.Dataset]):
        script = """
            cat "$0" > "$1"
            ls "$(dirname "$0")"
            echo spoiled >> "$0" || true"""
        return shell(script, data.path, copied.path)

    @dsl.pipeline
    def copies(data: dsl.Input[dsl.Dataset]):
        copy(data=copy(data=data).output)

    folder = tmp_path / 'a, "b": c'
    folder.mkdir()
    (folder / "data").write_text("rows\n")
    (folder / "neighbour").touch()
    tasks = run_in_podman(copies, "--param", f"data={folder}/data", "--root", folder / "root")

    assert (folder / "data").read_text() == "rows\n"
    for task in tasks["copy"], tasks["copy-2"]:
        output = Path(task["outputs"]["copied"])
        assert (output.read_text(), output.stat().st_uid) == ("rows\n", os.geteuid())
        log = Path(task["log"]).read_text()
        assert "Read-only file system" in log
        assert "neighbour" not in log


def test_a_task_gets_its_own_variables_and_not_the_hosts(run_in_podman, podman, monkeypatch):
    @dsl.pipeline
    def variables():
        task = step(script='echo -n "$MINE|$EDITION|$KFP_POD_NAME|${OF_HOST-unset}"')
        task.set_env_variable("MINE", "a=b, 'c'\n$d")

    monkeypatch.setitem(podman.env, "OF_HOST", "set")
    assert run_in_podman(variables)["step"]["outputs"]["text"] == "a=b, 'c'\n$d|1|step|unset"


def test_only_a_command_replaces_the_entrypoint(run_in_podman):
    @dsl.container_component
    def arguments():
        return dsl.ContainerSpec(image=IMAGE, args=["--rm", "x"])

    assert Path(run_in_podman(arguments)["arguments"]["log"]).read_text() == "entry --rm x\n"


def test_limits_reach_the_kernel(run_in_podman):
    @dsl.pipeline
    def limits(memory: str):
        script = """cd /sys/fs/cgroup
            if [ -e cpu.max ]; then cat cpu.max memory.max
            else cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us memory/memory.limit_in_bytes; fi"""
        step(script=script).set_cpu_limit("500m").set_memory_limit(memory)

    text = run_in_podman(limits, "--param", "memory=64Mi")["step"]["outputs"]["text"]
    quota, period, memory = map(int, text.split())
    assert (quota / period, memory) == (0.5, 64 << 20)


def test_failures_name_their_cause(run_in_podman):
    @dsl.container_component
    def absent():
        return shell("true", image="penstock-no-such-image")

    @dsl.pipeline
    def failures():
        step(script="exit 3")
        step(script="dd if=/dev/zero of=/dev/null bs=200M count=1").set_memory_limit("32Mi")
        kubernetes.set_timeout(step(script="sleep 600"), 1)
        absent()

    tasks = run_in_podman(failures, "--jobs", "4", state="FAILED")
    assert tasks["step"]["message"] == "exit status 3"
    assert "memory limit of 32Mi" in tasks["step-2"]["message"]
    assert tasks["step-3"]["message"] == "timed out after 1s"
    assert "cannot run a container" in tasks["absent"]["message"]
    assert "penstock-no-such-image" in Path(tasks["absent"]["log"]).read_text()


def test_tasks_share_the_workspace(run_in_podman):
    workspace = dsl.WorkspaceConfig(size="1Gi", kubernetes=dsl.KubernetesWorkspaceConfig())

    @dsl.pipeline(pipeline_config=dsl.PipelineConfig(workspace=workspace))
    def sharing():
        first = step(script=f"echo -n kept > {dsl.WORKSPACE_PATH_PLACEHOLDER}/note")
        step(script="cat /kfp-workspace/note").after(first)

    assert run_in_podman(sharing)["step-2"]["outputs"]["text"] == "kept"


def test_a_moved_tag_is_no_cache_hit(run_in_podman, podman):
    image = "localhost/penstock-moving:1"

    @dsl.container_component
    def edition(text: dsl.OutputPath(str)):
        return shell('echo -n "$EDITION" > "$0"', text, image=image)

    @dsl.pipeline
    def editions():
        edition()

    def result():
        task = run_in_podman(editions)["edition"]
        return task["state"], task["outputs"]["text"]

    podman("tag", IMAGE, image)
    assert result() == ("SUCCEEDED", "1")
    assert result() == ("CACHED", "1")
    podman.make_image(image, edition="2")
    assert result() == ("SUCCEEDED", "2")


def test_in_images_overrides_leave_to_run_on_the_host(run_in_podman, tmp_path):
    access = tmp_path / "access.json"
    access.write_text(json.dumps({"version": 1, "programs": {}, "on_host": ["exec-step"]}))
    flags = ["--param", 'script=echo -n "${EDITION-host}"', "--host-access", access]

    assert run_in_podman(step, *flags)["step"]["outputs"]["text"] == "host"
    assert run_in_podman(step, *flags, "--in-images")["step"]["outputs"]["text"] == "1"


def test_cancel_removes_the_container_and_runs_the_exit_task(podman, built, compiled, tmp_path):
    @dsl.pipeline
    def endless():
        with dsl.ExitHandler(step(script="echo -n cleaned")):
            step(script="trap '' TERM; touch /kfp-workspace/started; sleep 600")

    command = [built("//tools:penstock"), "run", compiled(endless), "--json"]
    with subprocess.Popen(command, cwd=tmp_path, env=podman.env, stdout=subprocess.PIPE) as runner:
        while not list(tmp_path.glob("**/workspace/started")):
            assert runner.poll() is None
            time.sleep(0.05)
        assert len(podman.containers()) == 1
        runner.send_signal(signal.SIGINT)
        result = json.loads(runner.communicate(timeout=120)[0])

    assert result["state"] == "CANCELED"
    tasks = {task["name"]: task for task in result["tasks"]}
    assert tasks["step-2"]["state"] == "CANCELED"
    assert tasks["step"]["outputs"]["text"] == "cleaned"
    assert podman.containers() == []


def test_without_an_engine_the_message_names_the_choices(penstock, compiled, tmp_path):
    done = penstock("run", compiled(step), "--param", "script=true", env={"PATH": str(tmp_path)})

    assert done.returncode == 1
    for part in ["task 'step'", "podman:", "docker:", "--engine", "--dry-run", "--on-host"]:
        assert part in done.stderr
    assert not (tmp_path / ".penstock").exists()

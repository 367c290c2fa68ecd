"""`penstock run` with real Podman."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type"

import http.server
import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from container_engine import HOST, IMAGE
from kfp import dsl, kubernetes


def shell(script, *arguments, image=IMAGE):
    return dsl.ContainerSpec(image=image, command=["sh", "-ec", script], args=list(arguments))


@dsl.container_component
def step(script: str, text: dsl.OutputPath(str)):
    """Its output is what the script prints."""
    return shell('sh -ec "$0" > "$1"', script, text)


@dsl.container_component
def make(script: str, data: dsl.Output[dsl.Dataset]):
    """The script finds the path of its output in $0, and its ExecutorOutput's in $1."""
    return shell(
        'sh -ec "$0" "$1" "$2"',
        script,
        data.path,
        dsl.PIPELINE_TASK_EXECUTOR_OUTPUT_PATH_PLACEHOLDER,
    )


@dsl.container_component
def read(script: str, data: dsl.Input[dsl.Dataset], text: dsl.OutputPath(str)):
    """The script finds the path of its input in $0."""
    return shell('sh -ec "$0" "$1" > "$2"', script, data.path, text)


@dsl.pipeline
def make_and_read(making: str, reading: str):
    read(script=reading, data=make(script=making).output)


def report_uri(uri):
    """Returns a script for `make` that says that its output is at `uri`."""
    output = json.dumps({"artifacts": {"data": {"artifacts": [{"uri": "%s"}]}}})
    return f'printf \'{output}\' "{uri}" > "$1"'


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def links_under(folder):
    return [path for path in folder.rglob("*") if path.is_symlink()]


@pytest.fixture
def private(tmp_path):
    """A folder of the host that no task is given."""
    folder = tmp_path / "private"
    folder.mkdir()
    (folder / "note").write_text("{}")
    return folder


@pytest.fixture
def engine_with(podman, tmp_path):
    """engine_with(script) returns variables for an engine that runs the script before Podman."""

    def wrap(script):
        path = tmp_path / "engine"
        path.write_text(f'#!/bin/sh\ncd {tmp_path}\n{script}\nexec podman "$@"\n')
        path.chmod(0o755)
        return podman.env | {"PENSTOCK_ENGINE": str(path)}

    return wrap


@pytest.fixture
def start_run(built, compiled, tmp_path):
    """start_run(pipeline, env, *flags) returns a runner, which is killed when the test ends."""
    runners = []

    def start(pipeline, env, *flags):
        command = [built("//tools:penstock"), "run", compiled(pipeline), "--json", *flags]
        runners.append(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE))
        return runners[-1]

    yield start
    for runner in runners:
        runner.kill()
        runner.wait()


@pytest.fixture
def run_in_podman(podman, penstock, compiled):
    """Returns the tasks by name, having checked the run's state and the containers left."""

    def run_pipeline(pipeline, *flags, state="SUCCEEDED", env=None, left=0):
        done = penstock("run", compiled(pipeline), "--json", *flags, env=env or podman.env)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert result["state"] == state, done.stderr
        assert len(podman.containers()) == left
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


def test_variables_reach_the_container_alone(run_in_podman, engine_with, tmp_path):
    values = {
        "HOME": "/value-home",
        "PATH": "/value-path:/bin",
        "CONTAINERS_CONF": "/value-absent",
        "LINES": "value-one\n two\r\n",
        "SPACED": ' "value" #x ',
        "LONG": "value-" * 12_000,
    }

    @dsl.pipeline
    def variables():
        task = step(
            script="printf '%s|' " + " ".join(f'"${name}"' for name in [*values, "ftp_proxy"])
        )
        for name, value in values.items():
            task.set_env_variable(name, value)

    env = engine_with('echo "$@" "$HOME" >> calls') | {"ftp_proxy": "mine"}
    text = run_in_podman(variables, env=env)["step"]["outputs"]["text"]
    assert text.split("|") == [*values.values(), "", ""]
    assert "value" not in (tmp_path / "calls").read_text()
    assert list(tmp_path.glob(".penstock/runs/*/containers/*")) == []


def test_a_variable_never_steers_the_engine(run_in_podman):
    @dsl.pipeline
    def steering():
        step(script="true").set_env_variable("LD_PRELOAD", "a\nb")

    assert "'LD_PRELOAD'" in run_in_podman(steering, state="FAILED")["step"]["message"]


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


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('ln -s PRIVATE "$0"', "'data' in its outputs is a link"),
        ('ln -s PRIVATE/note "$0.pkl"', "'data.pkl' in its outputs is a link"),
        ('ln -s PRIVATE/note "$1"', "'executor_output.json' in its outputs is a link"),
        ('mkdir -p "$0/a"; ln -s ../../../../../../../private "$0/a/b"', "'data/a/b'"),
        ('mkdir "$0"; ln -s .. "$0/up"; ln -s up/../.. "$0/out"', "'data/out'"),
        ('ln -s /bin/busybox "$0"', "a link to '/bin/busybox'"),
        ('ln -s PRIVATE "$0"; exit 3', "exit status 3"),
        ("ln -s PRIVATE /kfp-workspace/a", "'a' in the workspace is a link"),
        ('ln -s PRIVATE /kfp-workspace/a; ln -s /kfp-workspace/a "$0"', "'data' in its outputs"),
        (
            'cd /kfp-workspace; mkdir a; ln -s PRIVATE a/b; ln -s "$PWD/a" "$0"',
            "/kfp-workspace/a/b",
        ),
        (report_uri("$0/../../../../../../private"), "which only its container had"),
        ("ln -s PRIVATE /kfp-workspace/a; " + report_uri("/kfp-workspace/a"), "only its container"),
    ],
)
def test_a_link_to_the_host_fails_and_goes(run_in_podman, private, tmp_path, script, message):
    script = script.replace("PRIVATE", str(private))
    task = run_in_podman(make, "--param", f"script={script}", state="FAILED")["make"]

    assert message in task["message"]
    for link in links_under(tmp_path / ".penstock"):
        assert link.resolve().is_relative_to(Path(task["log"]).with_suffix(""))
    assert (private / "note").exists()


def test_a_parameter_is_not_read_through_a_link(run_in_podman, private):
    @dsl.container_component
    def linked(text: dsl.OutputPath(str)):
        return shell(f'ln -s {private}/note "$0"', text)

    assert run_in_podman(linked, state="FAILED")["linked"]["outputs"] == {}


@pytest.mark.parametrize(
    "making",
    [
        'mkdir "$0"; echo -n kept > "$0/b"; ln -s b "$0/a"',
        'mkdir "$0"; echo -n kept > "$0.b"; ln -s "$0.b" "$0/a"',
        'cd /kfp-workspace; echo -n kept > b; ln -s "$PWD/b" a; mkdir "$0"; ln -s "$PWD/a" "$0/a"',
        "mkdir /kfp-workspace/d; echo -n kept > /kfp-workspace/d/a; "
        + report_uri("/kfp-workspace/d"),
    ],
)
def test_links_within_what_was_given_work(run_in_podman, making):
    reading = 'rm -rf /kfp-workspace/*; cat "$0/a"'
    tasks = run_in_podman(make_and_read, f"--param=making={making}", f"--param=reading={reading}")

    assert tasks["read"]["outputs"]["text"] == "kept"
    assert Path(tasks["make"]["outputs"]["data"], "a").read_text() == "kept"


def test_an_output_may_link_to_an_input(run_in_podman, tmp_path):
    @dsl.container_component
    def pick(data: dsl.Input[dsl.Dataset], picked: dsl.Output[dsl.Dataset]):
        return shell('ln -s "$0/note" "$1"', data.path, picked.path)

    @dsl.pipeline
    def picking(data: dsl.Input[dsl.Dataset]):
        read(script='cat "$0"', data=pick(data=data).output)

    (tmp_path / "data").mkdir()
    (tmp_path / "data/note").write_text("rows")
    assert run_in_podman(picking, "--param=data=data")["read"]["outputs"]["text"] == "rows"


def test_a_link_that_a_process_put_in_the_workspace_stays(run_in_podman, private, tmp_path):
    @dsl.pipeline
    def mixed():
        first = make(script=f'ln -s {private} "${{0%/tasks/*}}/workspace/mine"')
        step(script="cat /kfp-workspace/mine/note || echo -n hidden").after(first)

    access = tmp_path / "access.json"
    access.write_text(json.dumps({"version": 1, "programs": {}, "on_host": ["exec-make"]}))
    assert run_in_podman(mixed, "--host-access", access)["step"]["outputs"]["text"] == "hidden"
    assert [link.resolve() for link in links_under(tmp_path / ".penstock")] == [private]


def test_a_file_beside_an_artifact_reaches_a_container(run_in_podman):
    flags = ['--param=making=echo -n model > "$0.pkl"', '--param=reading=cat "$0.pkl"']
    assert run_in_podman(make_and_read, *flags)["read"]["outputs"]["text"] == "model"


@pytest.mark.parametrize("given", ["store/snapshot", "latest"])
@pytest.mark.parametrize("blobs", [2, 300])
def test_an_input_of_links_reads_as_on_the_host(run_in_podman, tmp_path, given, blobs):
    store = tmp_path / "store"
    for folder in "blobs", "snapshot", "more":
        (store / folder).mkdir(parents=True)
    for number in range(blobs):
        (store / f"blobs/{number}").write_text(f"{number}\n")
        (store / f"snapshot/{number}.csv").symlink_to(f"../blobs/{number}")
    (store / "blobs/other").write_text("other\n")
    (store / "blobs/unlinked").touch()
    (store / "more/a.csv").symlink_to("../blobs/other")
    (store / "snapshot/more").symlink_to(store / "more")
    (store / "snapshot/dangling").symlink_to("../absent")
    (tmp_path / "latest").symlink_to("store/snapshot")

    script = """cat "$0"/*.csv "$0"/more/*.csv
        if echo spoiled >> "$0/0.csv" || ls "$0/../blobs/unlinked"; then exit 1; fi"""
    tasks = run_in_podman(read, f"--param=data={given}", f"--param=script={script}")
    assert sorted(tasks["read"]["outputs"]["text"].split()) == sorted(
        [*map(str, range(blobs)), "other"]
    )


def test_links_of_two_inputs_are_not_mixed_up(run_in_podman, tmp_path):
    @dsl.container_component
    def both(a: dsl.Input[dsl.Dataset], b: dsl.Input[dsl.Dataset], text: dsl.OutputPath(str)):
        return shell('cat "$0/file" "$1/file" > "$2"', a.path, b.path, text)

    for name in "ab":
        (tmp_path / f"of-{name}/snapshot").mkdir(parents=True)
        (tmp_path / f"of-{name}/blob").write_text(name)
        (tmp_path / f"of-{name}/snapshot/file").symlink_to("../blob")
        (tmp_path / name).symlink_to(f"of-{name}/snapshot")
    assert run_in_podman(both, "--param=a=a", "--param=b=b")["both"]["outputs"]["text"] == "ab"


def test_many_collected_artifacts_take_few_mounts(run_in_podman, engine_with, tmp_path):
    @dsl.container_component
    def gather(parts: dsl.Input[list[dsl.Dataset]], text: dsl.OutputPath(str)):
        script = """echo "$0" | grep -o '"uri": *"[^"]*' | cut -d '"' -f 4 | xargs cat > "$1" """
        return shell(script, parts, text)

    @dsl.pipeline
    def gathering():
        with dsl.ParallelFor([f'echo {n} > "$0"' for n in range(250)]) as script:
            part = make(script=script)
        gather(parts=dsl.Collected(part.output))

    access = tmp_path / "access.json"
    access.write_text(json.dumps({"version": 1, "programs": {}, "on_host": ["exec-make"]}))
    env = engine_with('echo "$@" >> calls')
    tasks = run_in_podman(gathering, "--host-access", access, env=env)
    assert tasks["gather"]["outputs"]["text"].split() == [str(n) for n in range(250)]
    assert (tmp_path / "calls").read_text().count("--mount") == 4


@pytest.fixture
def port():
    """The port of a web server on this machine's loopback, whose answers count upwards."""

    class Counter(http.server.BaseHTTPRequestHandler):
        count = 0

        def do_GET(self):
            Counter.count += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(str(Counter.count).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Counter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


OWN_SERVER = "echo -n own > /page; httpd -p 8080 -h /; wget -qO- http://127.0.0.1:8080/page"


@pytest.mark.parametrize(
    ("network", "script", "second"),
    [
        ("slirp4netns", "wget -qO- URL", ("SUCCEEDED", "2")),
        ("slirp4netns", OWN_SERVER, ("CACHED", "own")),
        ("none", "wget -qO- URL || echo -n offline", ("SUCCEEDED", "offline")),
        ("none", OWN_SERVER, ("CACHED", "own")),
        ("host", "echo -n unseen", ("SUCCEEDED", "unseen")),
    ],
)
def test_a_user_of_the_network_runs_again(run_in_podman, podman, port, network, script, second):
    flag = "--param=script=" + script.replace("URL", f"http://{HOST}:{port}/")
    run_in_podman(step, flag, env=podman.with_network(network))
    task = run_in_podman(step, flag, env=podman.with_network(network))["step"]
    assert (task["state"], task["outputs"]["text"]) == second


@pytest.mark.parametrize("moment", ["create", "inspect", "start", "running"])
def test_no_container_outlives_a_killed_runner(podman, engine_with, start_run, tmp_path, moment):
    pause = f"""if [ "$1" = {moment} ]; then
        [ "$1" = start ] || podman "$@"; touch up; exec sleep 600; fi"""
    script = "--param=script=touch /kfp-workspace/up; sleep 600"
    runner = start_run(step, engine_with(pause), script)
    wait_until(lambda: list(tmp_path.glob("**/up")))
    assert len(podman.containers()) == 1
    runner.kill()
    wait_until(lambda: podman.containers() == [])


def test_a_resumed_run_first_removes_what_was_left(
    run_in_podman, podman, engine_with, private, tmp_path
):
    script = f"""--param=script=cd /kfp-workspace
        if [ -e tried ]; then ls; else touch tried; ln -s {private} link; exit 1; fi"""
    # This engine removes nothing, as if the machine had lost its power.
    stuck = engine_with('[ "$1" = rm ] && exit 1')
    message = run_in_podman(step, script, state="FAILED", env=stuck, left=1)["step"]["message"]
    assert "could not be removed" in message
    next(tmp_path.glob(".penstock/runs/*/workspace")).joinpath("late").symlink_to(private)

    assert run_in_podman(step, "--resume=last")["step"]["outputs"]["text"] == "tried\n"


def test_a_pull_happens_once_holds_up_no_other_task_and_stops(engine_with, start_run, tmp_path):
    @dsl.container_component
    def far():
        return shell("true", image="localhost/penstock-far:1")

    @dsl.pipeline
    def pulling():
        far()
        far()
        step(script="touch /kfp-workspace/done").after(step(script="true"))

    env = engine_with('if [ "$1" = pull ]; then echo $$ >> pulls; exec sleep 600; fi')
    runner = start_run(pulling, env, "--jobs=4")
    wait_until(lambda: list(tmp_path.glob("**/workspace/done")))
    (puller,) = (tmp_path / "pulls").read_text().split()
    runner.send_signal(signal.SIGINT)

    assert json.loads(runner.communicate(timeout=120)[0])["state"] == "CANCELED"
    assert not Path("/proc", puller).exists()

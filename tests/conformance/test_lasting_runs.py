"""Runs that are killed, interrupted, out of space or side by side, on IR from the Python SDK."""

import contextlib
import json
import os
import random
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from kfp import compiler, dsl

ITEMS = ["a", "b", "c", "d", "e", "f"]
RESULT = {"Output": [f"begin-{item}-end" for item in ITEMS]}
TASKS = 2 * len(ITEMS) + 1
KILLS = int(os.environ.get("PENSTOCK_KILLS", "8"))


def shell(script, *arguments):
    return dsl.ContainerSpec(image="busybox", command=["sh", "-ec", script], args=list(arguments))


@dsl.container_component
def write(item: str, pause: str, out: dsl.Output[dsl.Dataset]):
    script = 'printf begin- >> "$1"; echo $$ > "pid-$0"; sleep "$2"; printf "$0-end" >> "$1"'
    return shell(script, item, out.path, pause)


@dsl.container_component
def read(data: dsl.Input[dsl.Dataset], text: dsl.OutputPath(str)):
    return shell('cat "$0" >> "$1"', data.path, text)


@dsl.container_component
def clean():
    return shell("echo done >> cleaned")


@dsl.pipeline
def fan(pause: str) -> list[str]:
    with dsl.ParallelFor(ITEMS) as item:
        made = write(item=item, pause=pause).set_caching_options(False)
        texts = read(data=made.output).set_caching_options(False)
    return dsl.Collected(texts.output)


@dsl.pipeline
def guarded(pause: str):
    with dsl.ExitHandler(clean().set_caching_options(False)):
        write(item="a", pause=pause)


@dsl.pipeline
def main(pause: str = "0.01") -> list[str]:
    texts = fan(pause=pause)
    clean().set_caching_options(False).after(texts)
    return texts.output


@dsl.container_component
def fill(out: dsl.Output[dsl.Dataset]):
    return shell('head -c 3000000 /dev/zero > "$0" || true', out.path)


@pytest.fixture
def command(built, tmp_path):
    def for_pipeline(pipeline):
        path = tmp_path / f"{pipeline.name}.yaml"
        compiler.Compiler().compile(pipeline, str(path))
        return [built("//tools:penstock"), "run", path, "--on-host", "--json", "--jobs", "3"]

    return for_pipeline


def start(command, folder):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True)


def succeeded(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def first_task(folder):
    path = folder / "pid-a"
    deadline = time.monotonic() + 60
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return int(path.read_text().split()[0])


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_killed_runs_resume_to_the_undisturbed_result(command, run, tmp_path):
    words = command(main)
    began = time.monotonic()
    assert succeeded(run(*words))["outputs"] == RESULT
    length = time.monotonic() - began

    seed = killed = 0
    while killed < KILLS:
        seed += 1
        chance = random.Random(seed)
        folder = tmp_path / f"seed-{seed}"
        folder.mkdir()
        process = start(words, folder)
        time.sleep(chance.uniform(0, length))
        process.kill()
        lines = process.communicate()[1].splitlines()
        killed += process.returncode == -signal.SIGKILL
        finished = {line.split()[1] for line in lines if line.startswith("succeeded ")}
        if chance.random() < 0.3:
            again = start([*words, "--resume", "last"], folder)
            time.sleep(chance.uniform(0, length / 2))
            again.kill()
            again.communicate()

        done = run(*words, "--resume", "last", cwd=folder)
        if "has succeeded, and stays as it is" in done.stderr:
            done = run(words[0], "runs", "show", "--json", cwd=folder)
            assert succeeded(done)["outputs"] == RESULT, f"seed {seed}"
            continue
        if "no runs are kept" in done.stderr or "there is no run" in done.stderr:
            assert not list(folder.glob("pid-*")), f"seed {seed} lost a run that had begun"
            done = run(*words, cwd=folder)
        result = succeeded(done)
        assert (result["outputs"], len(result["tasks"])) == (RESULT, TASKS), f"seed {seed}"
        kept = {task["label"] for task in result["tasks"] if task["state"] == "CACHED"}
        # A task with no outputs runs every time.
        assert finished - {"clean"} <= kept, f"seed {seed}"


def test_a_killed_runs_tasks_are_gone_before_it_is_resumed(command, run, tmp_path):
    words = command(guarded)
    process = start([*words, "--param", "pause=60"], tmp_path)
    orphan = first_task(tmp_path)
    process.kill()
    process.communicate()
    succeeded(run(*words, "--resume", "last", "--param", "pause=0"))
    assert not is_alive(orphan)


def test_ctrl_c_stops_children_and_both_starts_run_the_exit_task(command, run, tmp_path):
    words = command(guarded)
    process = start([*words, "--param", "pause=60"], tmp_path)
    child = first_task(tmp_path)
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate()[0])
    assert (result["state"], is_alive(child)) == ("CANCELED", False)
    assert (tmp_path / "cleaned").read_text() == "done\n"
    succeeded(run(*words, "--resume", result["run"], "--param", "pause=0"))
    assert (tmp_path / "cleaned").read_text() == "done\ndone\n"


def test_runs_share_a_new_root(command, tmp_path):
    words = command(main)
    for process in [start(words, tmp_path) for _ in range(6)]:
        out, errors = process.communicate()
        assert process.returncode == 0, errors
        assert json.loads(out)["outputs"] == RESULT


def test_a_later_format_is_refused(command, run, tmp_path):
    words = command(main)
    succeeded(run(*words))
    with contextlib.closing(sqlite3.connect(tmp_path / ".penstock/penstock.db")) as store:
        store.execute("PRAGMA user_version = 3")
    done = run(*words)
    assert done.returncode == 1
    assert "has format 3" in done.stderr


def test_a_failed_run_ends_with_its_cause(command, run):
    done = run(*command(guarded), "--param", "pause=soon")
    error, *tail = done.stderr[done.stderr.index("\nerror: ") + 1 :].splitlines()
    assert error.endswith("write' failed: exit status 1")
    assert "soon" in tail[0]


@pytest.mark.parametrize(
    ("pipeline", "size"),
    [(fill, "1m"), (main, "16k"), (main, "96k"), (main, "160k"), (main, "240k")],
    ids=["output", "16k", "96k", "160k", "240k"],
)
def test_a_full_disk_fails_cleanly_and_the_run_carries_on(pipeline, size, command, run, tmp_path):
    script = f"""
        mkdir .penstock && mount -t tmpfs -o size={size} none .penstock || exit 9
        "$@" > first.json 2> first.txt; echo $? > status
        mount -t tmpfs -o remount,size=64m none .penstock || exit 9
        if [ -s first.json ]; then "$@" --resume last; else "$@"; fi"""
    result = succeeded(run("unshare", "-Urm", "sh", "-c", script, "sh", *command(pipeline)))
    assert (tmp_path / "status").read_text() == "1\n"
    cause = (tmp_path / "first.txt").read_text().partition("error: ")[2]
    assert "is full" in cause or "No space left" in cause
    if pipeline is fill:
        assert [task["state"] for task in result["tasks"]] == ["SUCCEEDED"]
    else:
        assert result["outputs"] == RESULT

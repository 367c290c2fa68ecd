"""The verbs that show a cluster's run, against the loopback server."""

import json
import os
from typing import NamedTuple

import pytest
from kfp import dsl
from kfp_api import Step
from kfp_records import launcher_log
from kfp_server import Call, Truncate, redirect

LOOP = "for-loop-2(0).iteration-iterations"


@dsl.container_component
def train(rate: int, score: dsl.OutputPath(int), model: dsl.Output[dsl.Model]):
    script = 'echo "$0" >"$1"; echo "$0" >"$2"'
    return dsl.ContainerSpec(image="train:1", command=["sh", "-c", script, rate, score, model.path])


class Results(NamedTuple):
    scores: list[int]
    models: list[dsl.Model]
    best: dsl.Model


@dsl.pipeline(name="sweep")
def sweep() -> Results:
    with dsl.ParallelFor([1, 2]) as rate:
        each = train(rate=rate)
    last = train(rate=3).after(each)
    return Results(
        dsl.Collected(each.outputs["score"]),
        dsl.Collected(each.outputs["model"]),
        last.outputs["model"],
    )


@pytest.fixture(autouse=True)
def settings(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "MINIO_", "PENSTOCK_TOKEN", "PENSTOCK_COOKIE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "no-config"))


@pytest.fixture
def server(start_kfp_server):
    return start_kfp_server(prefix="/pipeline")


@pytest.fixture
def cluster(penstock, server):
    return lambda *words, **options: penstock("cluster", *words, "--host", server.url, **options)


@pytest.fixture
def run_id(penstock, compiled, server):
    """A run whose first iteration was cached, and whose second one is running."""
    run_id = output(penstock("submit", compiled(sweep), "--host", server.url))
    server.api.move(run_id, Step("RUNNING"))
    records = server.records
    for index in range(2):
        records.node(run_id, f"{LOOP}({index}:{index})", "Running")
        records.node(run_id, in_loop(index, ""), "Running")
        records.pod(run_id, in_loop(index, "(0).train-driver"), "Succeeded")
        records.node(run_id, in_loop(index, "(0).train"), "Running")
    records.node(run_id, in_loop(0), "Skipped", "Skipped")
    records.pod(run_id, in_loop(1), "Running", launcher_log("epoch 1\n"))
    return run_id


@pytest.fixture
def succeeded(run_id, server):
    """The same run after its end. Its groups stay RUNNING, as they may on a cluster."""
    records = server.records
    records.pod(run_id, in_loop(1), "Succeeded", launcher_log("epoch 1\nepoch 2"))
    records.node(run_id, "train-2", "Succeeded")
    records.pod(run_id, "train-2(0).executor", "Succeeded", launcher_log("last\n"))
    server.api.move(run_id, Step("SUCCEEDED"))

    root = records.execution(0, "")
    loop = records.execution(root, "for-loop-2")
    for index, state in ((1, "COMPLETE"), (0, "CACHED")):
        body = records.execution(loop, "for-loop-2", iteration_index=index)
        files = {"model": f"minio://b/{index}/model", "executor-logs": "minio://b/log"}
        records.execution(body, "train", state, files, outputs={"score": index + 1})
    best = {"model": "minio://b/best model?region=x"}
    records.execution(root, "train-2", "COMPLETE", best, outputs={"score": 3})
    records.objects = {"b/0/model": b"\x1f\x8b\0", "b/best model/a": b"1", "b/best model/é/b": b"2"}
    return run_id


def in_loop(index, rest="(0).train(0).executor"):
    return f"{LOOP}({index}:{index})(0).iteration-item{rest}"


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def refusal(result):
    assert result.returncode == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize("compressed", [False, True])
def test_has_the_paths_of_a_local_run(penstock, cluster, server, succeeded, compressed):
    server.records.compresses_nodes = compressed
    local = json.loads(output(penstock("run", "sweep.yaml", "--on-host", "--json")))
    remote = json.loads(output(cluster("show", succeeded, "--json")))
    assert [task["path"] for task in remote["tasks"]] == sorted(t["path"] for t in local["tasks"])
    rows = [line.split() for line in output(cluster("show", succeeded)).splitlines()[-3:]]
    assert rows == [
        ["CACHED", "train[0]"],
        ["SUCCEEDED", "7s", "train[1]"],
        ["SUCCEEDED", "7s", "train-2"],
    ]
    outputs = json.loads(output(cluster("outputs", succeeded, "--json")))
    assert (outputs.keys(), outputs["scores"]) == (local["outputs"].keys(), [1, 2])


@pytest.mark.parametrize("state", ["FAILED", "SUCCEEDED"])
def test_a_failure_has_its_cause_and_the_end_of_its_log(cluster, server, run_id, state):
    """A server says SUCCEEDED if only an exit task has failed."""

    def fail():
        log = launcher_log("early\n" + "epoch\n" * 30 + "no \x1b[31mcheese\n", "exit status 3")
        server.records.pod(run_id, in_loop(1), "Failed", log)
        server.records.node(run_id, "for-loop-2", "Failed")
        server.records.node(run_id, "train-2", "Omitted", "Skipped")
        server.api.move(run_id, Step(state))

    server.inject(Call(fail), "GET", "runs/.*", skip=2)
    result = cluster("show", run_id, "--wait")
    lines = refusal(result).splitlines()
    assert [line for line in lines[1:-1] if not line.startswith("  | ")] == [
        "cached    train[0]",
        "running   train[1]",
        "failed    train[1] after 7s: exit status 3",
        "skipped   train-2: a task before it did not succeed",
    ]
    assert lines[-1].endswith("task 'train[1]' failed: exit status 3")
    for text in (result.stdout, result.stderr):
        assert "cheese" in text
        assert not any(hidden in text for hidden in ("early", "main.go", "\x1b"))


def test_a_failed_driver_and_a_lost_log_are_explained(cluster, server, run_id):
    cause = "KFP driver: driver.Container(task=a, componentSpec) failed: no such key: b"
    server.records.is_ui = False
    server.records.pod(run_id, "train-2-driver", "Failed", launcher_log("", cause))
    server.records.pod(run_id, in_loop(0), "Failed", message="main: OOMKilled (exit code 137)")
    shown = output(cluster("show", run_id))
    assert "Kubeflow could not prepare it: no such key: b\n" in shown
    assert "main: OOMKilled (exit code 137)\n" in shown
    assert "note: there is no log: " in shown


def test_a_wait_gives_up_on_an_image(cluster, server, run_id):
    server.records.pod(run_id, in_loop(1), "Pending", message="ErrImagePull: no train:1")
    errors = refusal(cluster("show", run_id, "--wait", "--timeout", "1"))
    assert errors.count("pending   train[1]: ErrImagePull: no train:1\n") == 1
    assert f"`cluster stop {run_id}` ends the run" in errors
    assert server.api.runs[run_id]["state"] == "RUNNING"


@pytest.mark.parametrize("is_ui", [False, True])
def test_prints_the_log_of_a_running_task(cluster, server, run_id, is_ui):
    server.records.is_ui = is_ui
    assert output(cluster("logs", run_id, "-t", "for-loop-2[1]")) == "epoch 1"


def test_a_pod_that_is_starting_has_no_log_yet(cluster, server, run_id):
    server.records.is_ui = False
    server.records.pod(run_id, in_loop(0), "Running")
    assert output(cluster("logs", run_id)) == "==> train[1] (RUNNING) <==\nepoch 1"


def test_does_not_retry_a_run_that_succeeded(cluster, succeeded):
    assert "nothing to retry" in refusal(cluster("retry", succeeded))


def test_prints_logs_as_a_local_run_does(cluster, succeeded):
    assert cluster("logs", succeeded).stdout == (
        "==> train[1] (SUCCEEDED) <==\nepoch 1\nepoch 2\n==> train-2 (SUCCEEDED) <==\nlast\n"
    )
    whole = cluster("logs", succeeded, "-t", "train-2", "--whole-pod")
    assert whole.stdout == launcher_log("last\n")
    assert "has printed nothing" in cluster("logs", succeeded, "-t", "for-loop-2[0]").stderr
    assert "no task failed" in cluster("logs", succeeded, "--failed").stderr
    assert "did you mean 'train'" in refusal(cluster("logs", succeeded, "-t", "trian"))


def test_prints_the_outputs_of_one_task(cluster, succeeded):
    one = cluster("outputs", succeeded, "-t", "for-loop-2[0]/train")
    assert output(one) == "model: minio://b/0/model\nscore: 1"
    assert "matches 2 tasks" in refusal(cluster("outputs", succeeded, "-t", "for-loop-2"))


def test_a_run_has_no_outputs_before_it_succeeds(cluster, run_id):
    assert "its state is RUNNING" in refusal(cluster("outputs", run_id))


def test_copies_artifacts_and_replaces_nothing(cluster, server, succeeded, tmp_path):
    server.inject(Truncate(), "GET", ".*/artifacts/minio/b/0/model")
    result = cluster("outputs", succeeded, "-o", "out", "--json")
    outputs = json.loads(output(result))
    assert (outputs["best"], outputs["models"]) == (
        "out/best",
        ["out/models/0", "minio://b/1/model"],
    )
    assert "'models/1' has no files" in result.stderr
    out = tmp_path / "out"
    files = {
        str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()
    }
    assert files == {"models/0": b"\x1f\x8b\0", "best/a": b"1", "best/é/b": b"2"}
    assert sorted(os.listdir(out)) == ["best", "models"]
    assert "out/best exists" in refusal(cluster("outputs", succeeded, "-o", "out"))


@pytest.mark.parametrize("name", ["../../../escaped", "a2/../../../../escaped", "{}/escaped"])
def test_a_servers_names_stay_in_the_folder(cluster, server, succeeded, tmp_path, name):
    server.records.objects["b/best model/" + name.format(tmp_path)] = b"x"
    assert "not a plain file inside" in refusal(cluster("outputs", succeeded, "-o", "out"))
    assert not os.listdir(tmp_path / "out")
    assert not list(tmp_path.rglob("escaped"))


def test_another_host_for_metadata_gets_no_credentials(
    cluster, server, start_kfp_server, succeeded
):
    other = start_kfp_server()
    other.records.execution(0, "")
    server.records.is_ui = False
    secrets = os.environ | {"PENSTOCK_TOKEN": "secret", "PENSTOCK_COOKIE": "a=secret"}
    assert "--metadata-host URL" in refusal(cluster("outputs", succeeded, env=secrets))
    assert not output(cluster("outputs", succeeded, "--metadata-host", other.url, env=secrets))
    assert other.requests
    assert not any("secret" in str(request.headers) for request in other.requests)


def test_signs_in_with_a_cookie(cluster, server, succeeded, tmp_path):
    (tmp_path / "cookie").write_text("session=secret-1\n")
    seen = len(server.requests)
    stale = os.environ | {"PENSTOCK_COOKIE": "session=secret-0"}
    output(cluster("outputs", succeeded, "-o", "out", "--cookie-file", "cookie", env=stale))
    assert {request.headers["Cookie"] for request in server.requests[seen:]} == {"session=secret-1"}

    server.inject(redirect("/dex/auth?state=secret-0", 302))
    errors = refusal(cluster("list", env=stale))
    assert "a fresh token or cookie" in errors
    assert "secret" not in errors


def test_the_pods_token_stays_inside_the_cluster(cluster, server, tmp_path):
    (tmp_path / "token").write_text("secret")
    output(
        cluster("list", env=os.environ | {"KF_PIPELINES_SA_TOKEN_PATH": str(tmp_path / "token")})
    )
    assert [request.headers["Authorization"] for request in server.requests] == [None]


def test_uploads_the_version_that_submit_would_run(penstock, cluster, compiled, server):
    @dsl.pipeline(name="needy")
    def needy(rate: int):
        train(rate=rate)

    version = json.loads(output(cluster("upload", compiled(needy), "--json")))
    assert server.api.versions[version["version"]]["name"] == version["name"]
    assert not server.api.runs
    assert not server.api.experiments
    assert output(cluster("upload", "needy.yaml")) == version["version"]
    run_id = output(penstock("submit", "needy.yaml", "--param=rate=1", "--host", server.url))
    reference = server.api.runs[run_id]["pipeline_version_reference"]
    assert reference["pipeline_version_id"] == version["version"]
    assert "upload" in output(penstock("cluster", "--help"))

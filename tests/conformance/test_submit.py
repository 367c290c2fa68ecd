"""`submit` and `cluster` against the loopback server, with IR from the Python SDK and from C++."""

import json
import os
import re
import signal
import subprocess

import kfp
import pytest
import yaml
from kfp import dsl, kubernetes
from kfp_api import INTERNAL, NOT_FOUND, Step
from kfp_server import Call, Drop, Hang, Reply, error, html_page

pytestmark = pytest.mark.filterwarnings("ignore:This client only works")

SUCCESS = [
    Step("RUNNING", {"say-driver": "SUCCEEDED", "say": "RUNNING"}),
    Step("SUCCEEDED", {"say": "SUCCEEDED"}),
]
FAILURE = [Step("FAILED", {"say": "FAILED"}, error="out of \x1b[31mmemory")]


@dsl.container_component
def say(count: int):
    return dsl.ContainerSpec(image="registry.example/say:1", command=["echo", count])


@dsl.pipeline(name="greet", pipeline_root="s3://bucket/root")
def greet(
    count: int,
    text: str = "hi",
    loud: bool = False,
    rates: list = [0.5],  # noqa: B006
    options: dict = {},  # noqa: B006
):
    kubernetes.set_timeout(say(count=count), 30)


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in ("HOST", "NAMESPACE", "TOKEN", "COOKIE"):
        monkeypatch.delenv(f"PENSTOCK_{name}", raising=False)


@pytest.fixture
def ir(compiled):
    return compiled(greet)


@pytest.fixture
def submit(penstock, ir, kfp_server):
    """submit(*flags) submits `greet` to kfp_server."""
    return lambda *flags: penstock(
        "submit", ir, "--host", kfp_server.url, "--param", "count=1", *flags
    )


@pytest.fixture
def cluster(penstock, kfp_server):
    return lambda *words: penstock("cluster", *words, "--host", kfp_server.url)


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def refusal(result, status=1):
    assert result.returncode == status, result.stderr
    return result.stderr


def submitted_spec(server, run_id):
    version = server.api.runs[run_id]["pipeline_version_reference"]["pipeline_version_id"]
    return server.api.versions[version]["pipeline_spec"]


def test_makes_the_run_that_the_python_client_makes(submit, ir, kfp_server):
    values = {"text": '"a=b" & 100% é', "loud": True, "rates": [1, 2.5], "options": {"k": None}}
    typed = [f"text={values['text']}", "Loud=True", "rates=[1, 2.5]", 'options={"k": null}']
    flags = ["--experiment", "a+b %41", "--run-name", "first", "--service-account", "runner"]
    run_id = output(submit(*flags, *(f"--param={param}" for param in typed)))

    python = kfp.Client(host=kfp_server.url)
    run = python.get_run(run_id)
    assert python.get_experiment(run.experiment_id).display_name == "a+b %41"
    python.run_pipeline(
        run.experiment_id,
        "first",
        params=values | {"count": 1},
        pipeline_id=python.get_pipeline_id("greet"),
        version_id=run.pipeline_version_reference.pipeline_version_id,
        pipeline_root="s3://bucket/root",
        service_account="runner",
    )
    ours, theirs = (request.json for request in kfp_server.sent("POST", "runs"))
    del ours["description"]  # The marker that finds a run whose answer was lost.
    assert ours == theirs
    assert list(submitted_spec(kfp_server, run_id).values()) == list(
        yaml.safe_load_all(ir.read_text())
    )


def test_uploads_only_ir_that_the_server_lacks(submit, kfp_server):
    output(submit())
    uploads = len(kfp_server.sent("POST", "pipelines/.*"))
    output(submit("--param", "text=other"))
    assert len(kfp_server.sent("POST", "pipelines/.*")) == uploads

    changed = output(submit("--default", "text=new", "--no-cache", "--pipeline-root", "gs://b"))
    root = submitted_spec(kfp_server, changed)["pipeline_spec"]["root"]
    assert root["inputDefinitions"]["parameters"]["text"]["defaultValue"] == "new"
    assert "cachingOptions" not in root["dag"]["tasks"]["say"]
    assert kfp_server.api.runs[changed]["runtime_config"]["pipeline_root"] == "gs://b"
    assert (len(kfp_server.api.pipelines), len(kfp_server.api.experiments)) == (1, 1)

    output(submit("--name", "n" * 128))
    assert len(kfp_server.api.pipelines) == 2


@pytest.mark.parametrize("path", ["experiments", "pipelines/upload(_version)?", "runs"])
def test_a_lost_answer_makes_nothing_twice(submit, kfp_server, path):
    kfp_server.inject(Drop(after_effect=True), "POST", path, times=2)
    run_id = output(submit())
    api = kfp_server.api
    assert list(api.runs) == [run_id]
    assert (len(api.experiments), len(api.pipelines), len(api.versions)) == (1, 1, 2)


def test_carries_on_if_another_submit_was_quicker(submit, kfp_server):
    output(submit())
    for path in ("experiments", "pipelines", "pipelines/.*/versions"):
        seen = len(kfp_server.sent("POST"))
        # Pipelines and versions are looked for under two keys.
        kfp_server.inject(Reply(200, b"{}"), "GET", path, times=1 if path == "experiments" else 2)
        output(submit())
        assert len(kfp_server.sent("POST")) == seen + 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [(error(INTERNAL, "quota is used up"), "quota is used up"), (html_page(403), "403 Gateway")],
)
def test_shows_why_the_server_refused(submit, kfp_server, fault, words):
    kfp_server.inject(fault, "POST", "runs")
    result = submit("--json")
    assert words in refusal(result)
    assert (result.stdout, len(kfp_server.sent("POST", "runs"))) == ("", 1)


@pytest.mark.parametrize("params", [[], ["count=1.5", "rate=1"], ["count=1", "count=2", "rates=3"]])
def test_refuses_parameters_in_the_words_of_run(penstock, ir, kfp_server, params):
    flags = [f"--param={param}" for param in params]
    local = refusal(penstock("run", ir, "--dry-run", *flags))
    remote = refusal(penstock("submit", ir, "--host", kfp_server.url, *flags))
    assert "error: " in local
    assert sorted(remote.splitlines()) == sorted(local.splitlines())
    assert not kfp_server.sent("POST")


def test_refuses_what_only_a_local_run_can_take(penstock, submit, kfp_server, tmp_path):
    assert "past 2^53" in refusal(submit("--param", 'options={"seed": [9007199254740993]}'))

    spec = {
        "name": "Count",
        "inputs": [{"name": "data", "type": "Dataset"}],
        "implementation": {"container": {"image": "", "command": ["wc", {"inputPath": "data"}]}},
    }
    (tmp_path / "count.yaml").write_text(json.dumps(spec))
    errors = refusal(penstock("submit", "count.yaml", "--host", kfp_server.url))
    assert "error: input 'data' is an artifact" in errors
    assert "error: executor 'exec-count' has no image" in errors
    assert not kfp_server.sent("POST")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", ""], "give --host URL"),
        (["--token", "x"], "--token"),
        (["--param", "text"], "NAME=VALUE"),
        (["--timeout", "0"], "at least 1"),
        (["--experiment", ""], "needs a name"),
        (["--cron", "30 2 * * *"], "seconds first"),
        (["--every", "1.5s"], "whole seconds"),
        (["--every", "60"], "whole seconds"),
        (["--every", "inf"], "whole seconds"),
        (["--every", ""], "--every"),
        (["--cron", ""], "--cron"),
        (["--every", "1h", "--cron", "0 0 * * * *"], "one --cron or one --every"),
        (["--every", "1h", "--wait"], "no end"),
        (["--every", "1h", "--max-concurrency", "11"], "1 to 10"),
        (["--no-catch-up"], "need --cron or --every"),
    ],
)
def test_bad_usage_sends_nothing(penstock, ir, kfp_server, flags, words):
    host = [] if "--host" in flags else ["--host", kfp_server.url]
    assert words in refusal(penstock("submit", ir, "--param", "count=1", *host, *flags), 2)
    assert not kfp_server.requests


def test_cluster_has_no_default_host(penstock):
    assert "give --host URL" in refusal(penstock("cluster"), 2)


def test_wait_tells_each_change_once(submit, kfp_server):
    twins = {"say#1": "RUNNING", "say#2": "RUNNING", "say-driver": "SUCCEEDED"}
    own = {"test-driver-driver": "SUCCEEDED", "test-driver": "SKIPPED"}
    kfp_server.api.script = [
        Step("RUNNING", twins),
        Step("RUNNING", twins | {"say#2": "SUCCEEDED"}),
        Step("SUCCEEDED", {"say#1": "SUCCEEDED"} | own),
    ]
    result = submit("--wait")
    assert [output(result)] == list(kfp_server.api.runs)
    *changes, end = result.stderr.partition("ends it.\n")[2].splitlines()
    assert [line.split()[:2] for line in changes] == [
        *[["running", "say"]] * 2,
        *[["succeeded", "say"]] * 2,
        ["skipped", "test-driver"],
    ]
    assert ["after" in line for line in changes] == [False, False, True, True, False]
    assert end.startswith(f"Run {output(result)} succeeded after ")


def test_wait_exits_by_a_failure(submit, kfp_server):
    kfp_server.api.script = [Step("RUNNING", {"other-driver": "FAILED"}), *FAILURE]
    result = submit("--wait", "--json")
    assert "failed    other-driver" in refusal(result)
    assert "memory" in result.stderr.splitlines()[-1]
    assert "\x1b" not in result.stderr
    run = json.loads(result.stdout)
    assert [run["run"]] == list(kfp_server.api.runs)
    assert (run["state"], run["message"]) == ("FAILED", FAILURE[0].error)
    assert [task["name"] for task in run["tasks"]] == ["other-driver", "say"]


def test_wait_outlasts_an_outage(submit, kfp_server):
    kfp_server.api.script = SUCCESS
    kfp_server.inject(html_page(200), "GET", "runs/.*", skip=1, times=2)
    result = submit("--wait", "--json")
    assert json.loads(output(result))["state"] == "SUCCEEDED"
    assert result.stderr.count("Still trying") == 1


@pytest.mark.parametrize(
    ("fault", "words"), [(error(NOT_FOUND, "it is gone"), "it is gone"), (Hang(), "(?i:time)")]
)
def test_wait_that_gives_up_names_the_run(submit, kfp_server, fault, words):
    kfp_server.inject(fault, "GET", "runs/.*", times=1000)
    result = submit("--wait", "--json", "--timeout", "1")
    run = json.loads(result.stdout)
    assert run["state"] == "PENDING"
    assert re.search(f"error: .*({words}).*\n.*`cluster show {run['run']} --wait`", refusal(result))


def test_an_interrupt_leaves_the_run_going(built, ir, kfp_server):
    command = [built("//tools:penstock"), "submit", ir, "--host", kfp_server.url, "--wait"]
    with subprocess.Popen([*command, "--param=count=1"], stdout=subprocess.PIPE) as process:
        run_id = process.stdout.readline().decode().strip()
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert kfp_server.api.runs[run_id]["state"] == "PENDING"


def test_a_shared_cluster_with_tls_and_a_token_that_expires(
    penstock, ir, start_kfp_server, tmp_path
):
    server = start_kfp_server(multi_user=True, tokens={"secret-1"}, prefix="/pipeline", tls=True)
    server.api.script = SUCCESS
    settings = {"PENSTOCK_HOST": server.url + "/", "PENSTOCK_NAMESPACE": "team"}
    results = []

    def call(*words, token="secret-1"):
        results.append(penstock(*words, env=os.environ | settings | {"PENSTOCK_TOKEN": token}))
        return results[-1]

    def renew():
        server.tokens = {"secret-2"}
        (tmp_path / "token").write_text("secret-2\n")

    submit = ["submit", ir, "--param", "count=1", "--wait"]
    assert "certificate" in refusal(call(*submit))
    assert not server.requests

    trust = ["--ca-file", server.ca_file]
    (tmp_path / "token").write_text("secret-1\r\n")
    server.inject(Call(renew), "GET", "runs/.*")
    run_id = output(call(*submit, *trust, "--token-file", "token", token="secret-0"))
    assert [item["namespace"] for item in server.api.pipelines.values()] == ["team"]
    assert run_id in output(call("cluster", *trust, token="secret-2"))
    assert run_id not in output(call("cluster", *trust, "--namespace", "other", token="secret-2"))
    assert "expired" in refusal(call("cluster", *trust))
    assert not any("secret" in result.stdout + result.stderr for result in results)


def test_lists_runs_over_pages(submit, cluster, kfp_server):
    assert json.loads(output(cluster("list", "--json"))) == []
    ids = [output(submit("--run-name", f"r\n{i}", "--experiment", f"e{i % 2}")) for i in range(5)]
    kfp_server.api.max_page_size, kfp_server.api.empty_pages = 2, True
    kfp_server.api.move(ids[1], Step("FAILED"))
    kfp.Client(host=kfp_server.url).archive_run(ids.pop())

    def listed(*flags):
        return [run["run"] for run in json.loads(output(cluster("list", "--json", *flags)))]

    assert listed("--limit", "0") == ids[::-1]
    assert listed("--experiment", "e0") == [ids[2], ids[0]]
    assert listed("--state", "FAILED") == [ids[1]]
    assert not cluster("list", "--limit", "4").stderr
    table = cluster("--limit", "3")
    assert [line.split()[0] for line in output(table).splitlines()] == ["RUN", *ids[:0:-1]]
    assert "older runs" in table.stderr
    assert "no experiment" in refusal(cluster("list", "--experiment", "e2"))


def test_shows_stops_and_retries_a_run(submit, cluster, kfp_server):
    run_id = output(submit("--run-name", "nightly"))
    kfp_server.api.move(run_id, SUCCESS[0])
    shown = [line.split() for line in output(cluster("show", "nightly")).splitlines()]
    assert shown[:3] == [["run:", run_id], ["name:", "nightly"], ["state:", "RUNNING"]]
    assert shown[-2:] == [["STATE", "TIME", "TASK", "NOTE"], ["RUNNING", "say"]]
    assert "end_time" not in json.loads(output(cluster("show", run_id, "--json")))
    assert "must be Failed" in refusal(cluster("retry", "nightly"))

    output(cluster("stop", "nightly"))
    assert f"error: run {run_id} failed" in refusal(cluster("show", "nightly", "--wait"))
    assert "FAILED" in output(cluster("show", "nightly"))
    assert "already ended" in refusal(cluster("stop", run_id))

    kfp_server.api.script = SUCCESS
    output(cluster("retry", run_id, "--wait"))
    assert kfp_server.api.runs[run_id]["state"] == "SUCCEEDED"

    twin = output(submit("--run-name", "nightly"))
    assert twin in refusal(cluster("stop", "nightly"))
    assert kfp_server.api.runs[twin]["state"] == "PENDING"
    assert "no run" in refusal(cluster("show", "weekly"))


def test_makes_and_manages_schedules(submit, cluster, kfp_server):
    result = submit("--cron", "0 30 2 * * *", "--run-name", "nightly")
    assert "time zone" in result.stderr
    nightly = output(result)
    flags = ["--every", "1h30m", "--max-concurrency", "3", "--no-catch-up", "--json"]
    often = json.loads(output(submit(*flags)))
    assert not kfp_server.api.runs

    python = kfp.Client(host=kfp_server.url)
    first, second = python.list_recurring_runs().recurring_runs
    assert (first.trigger.cron_schedule.cron, first.status) == ("0 30 2 * * *", "ENABLED")
    assert first.runtime_config.parameters == {"count": 1}
    assert second.trigger.periodic_schedule.interval_second == "5400"
    assert (second.max_concurrency, second.no_catchup) == ("3", True)

    output(cluster("schedules", "disable", "nightly"))
    rows = output(cluster("schedules")).splitlines()
    assert rows[1].split()[:4] == [often["schedule"], "ENABLED", "every", "1h30m"]
    assert rows[2].split()[:2] == [nightly, "DISABLED"]
    output(cluster("schedules", "enable", nightly))
    assert python.get_recurring_run(nightly).status == "ENABLED"
    output(cluster("schedules", "delete", "nightly"))
    assert json.loads(output(cluster("schedules", "list", "--json"))) == [often]


def test_a_pipeline_program_needs_an_image_and_remote_data(built, run, penstock, kfp_server):
    program = built("//examples/quickstart")
    host = ["--host", kfp_server.url]
    output(run(program, "compile", "-o", "unbound.yaml"))
    for result in (run(program, "submit", *host), penstock("submit", "unbound.yaml", *host)):
        assert "'train_model'" in refusal(result)
        assert "the target of a penstock_image" in result.stderr
    image = ["--image", "registry.example/quickstart@sha256:" + "0" * 64]
    result = run(program, "submit", *host, *image, "--param", "data=table.csv")
    assert "input 'data' is the local path 'table.csv'" in refusal(result)
    result = run(program, "submit", *host, *image, "--param", "data=ftp://lake.example/a.csv")
    assert "'ftp://lake.example/a.csv', which a cluster cannot read" in refusal(result)
    assert not kfp_server.sent("POST")

    kfp_server.api.script = SUCCESS
    run_id = output(run(program, "submit", *host, *image, "--param", "data=s3://b/t", "--wait"))
    spec, platform = yaml.safe_load_all(output(run(program, "compile", *image)))
    compiled = {"pipeline_spec": spec, "platform_spec": platform}
    assert submitted_spec(kfp_server, run_id) == compiled
    assert run_id in output(run(program, "cluster", *host))
    version = kfp_server.api.runs[run_id]["pipeline_version_reference"]["pipeline_version_id"]
    assert output(run(program, "cluster", "upload", *host, *image)) == version
    from_file = output(penstock("submit", "unbound.yaml", *host, *image))
    assert submitted_spec(kfp_server, from_file) == compiled


def test_an_image_target_submits_its_own_image(built, run, kfp_server):
    program = built("//examples/quickstart:image")
    run_id = output(run(program, "submit", "--host", kfp_server.url))
    reference = program.with_suffix(".reference").read_text().strip()
    assert reference in json.dumps(submitted_spec(kfp_server, run_id))


@pytest.mark.parametrize("label", ["//tools:penstock", "//examples/quickstart"])
def test_other_verbs_do_not_load_libcurl(built, run, label):
    libraries = output(run(built(label), env=os.environ | {"LD_TRACE_LOADED_OBJECTS": "1"}))
    assert "libprotobuf" in libraries
    assert "libcurl" not in libraries

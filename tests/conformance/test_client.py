"""The client library beside Python's kfp.Client, and under faults, on a loopback server."""

import contextlib
import json
import os
import re
import socket
import subprocess
import urllib.parse
from datetime import datetime

import kfp
import pytest
import yaml
from google.protobuf import json_format
from kfp import dsl, kubernetes
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineSpec
from kfp_api import INTERNAL, Step
from kfp_server import Call, Drop, Hang, Truncate, error, html_page, redirect

pytestmark = pytest.mark.filterwarnings("ignore:This client only works with:FutureWarning")

TOKEN = "secret.one"
# Python encodes a filter once, and so cannot find a name with + or %.
NAME = 'a/b?c=d&e#f "é" \\ :archive'
ODD_NAMES = [
    NAME,
    "1+1",
    "100%",
    "%41",
    "..",
    " x ",
    "😀\n",
    '"}]}',
    "0" * 8 + "-0000" * 4 + "0" * 8,
]
PARAMETERS = {"text": 'say "é"\n', "rate": 0.1, "count": 3, "on": True, "items": [1, {"a": None}]}
START, END = "2031-01-02T03:04:05Z", "2032-01-02T03:04:05Z"
# The numbers of the API's operations, in the order of Predicate::Operation.
OPERATIONS = {"EQUALS": 1, "NOT_EQUALS": 2, "GREATER_THAN": 3, "LESS_THAN": 6, "IS_SUBSTRING": 9}


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


@dsl.container_component
def say(text: str):
    return dsl.ContainerSpec(image="registry.example/say:1", command=["echo", text])


@dsl.pipeline(name="plain")
def plain(text: str = "no", rate: float = 1.5, count: int = 1, on: bool = False, items: list = []):  # noqa: B006
    say(text=text).set_retry(2, backoff_duration="30s").set_cpu_limit("500m")


@dsl.pipeline(name="on-kubernetes", pipeline_root="s3://bucket/root")
def on_kubernetes():
    task = say(text="1e3 or so")
    kubernetes.use_secret_as_env(task, "keys", {"key": "KEY"})
    kubernetes.set_timeout(task, 30)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    paths = {p.name: tmp_path_factory.mktemp("ir") / "ir.yaml" for p in (plain, on_kubernetes)}
    for pipeline in (plain, on_kubernetes):
        kfp.compiler.Compiler().compile(pipeline, str(paths[pipeline.name]))
    return paths


@pytest.fixture
def request_for(files):
    return lambda name="train", **rest: {"name": name, "ir": files["plain"].read_text()} | rest


class Refused(Exception):
    """Reads `CODE: message`."""


class Ours:
    """ours.Method(...) calls the method of one C++ client."""

    def __init__(self, process):
        self._process = process

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
            outcome = json.loads(self._process.stdout.readline())
            if "code" in outcome:
                raise Refused(f"{outcome['code']}: {outcome['message']}")
            return outcome["value"]

        return call


@pytest.fixture
def connect(built, tmp_path):
    """connect(url, **options) returns our client, which must print nothing by itself."""
    log = tmp_path / "stderr"
    with contextlib.ExitStack() as stack:

        def start(url, env=None, **options):
            process = subprocess.Popen(
                [built("//tests/conformance:call_client")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(log.open("a")),
                encoding="utf-8",
                env=env or {},
            )
            stack.enter_context(process)
            print(json.dumps({"host": url, "retry_delay": 0} | options), file=process.stdin)
            return Ours(process)

        yield start
    assert log.read_text() == ""


@pytest.fixture
def ours(connect, kfp_server):
    return connect(kfp_server.url)


@pytest.fixture
def connect_python(monkeypatch, tmp_path):
    """kfp.Client, kept from the credentials and settings of this machine and of any cluster."""

    def forbidden(*_, **__):
        pytest.fail("kfp.Client looked for credentials")

    for name in [name for name in os.environ if name.startswith("KF_PIPELINES_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(kfp.Client, "_LOCAL_KFP_CONTEXT", str(tmp_path / "no-context"))
    monkeypatch.setattr(kfp.Client, "_NAMESPACE_PATH", str(tmp_path / "no-namespace"))
    monkeypatch.setattr(kfp.Client, "_get_config_with_default_credentials", forbidden)
    monkeypatch.setattr("kfp.client.auth.get_auth_token", forbidden)
    monkeypatch.setattr("kfp.client.auth.get_gcp_access_token", forbidden)

    def start(url, namespace=""):
        assert url.startswith("http://127.0.0.1:")  # With no host it looks for a cluster.
        return kfp.Client(host=url, namespace=namespace, existing_token=TOKEN)

    return start


def meaning(request):
    """A request as the server understands it."""
    query = dict(request.query)
    if request.method == "GET" and "page_size" in query and "sort_by" not in query:
        del query["page_size"]  # A search by name, where Python leaves it to the server.
    if "filter" in query:
        query["filter"] = json.loads(urllib.parse.unquote_plus(query["filter"]))
        for predicate in query["filter"]["predicates"]:
            operation = predicate["operation"]
            predicate["operation"] = OPERATIONS.get(operation, operation)
            if "stringValue" in predicate:
                predicate["string_value"] = predicate.pop("stringValue")
    if "page_token" in query:
        query["page_token"] = True  # It holds the filter as it was spelt.
    if request.upload:
        body = list(yaml.safe_load_all(request.upload.content))
        body[0] = json_format.ParseDict(body[0], PipelineSpec())
    else:
        body = request.json if request.body else {}
        body["description"] = re.sub(r" ?\[penstock:\w{16}\]$", "", body.get("description", ""))
        # Protobuf reads an integer from text or a number, and takes empty text as none.
        for holder, key in [
            (body, "max_concurrency"),
            (body.get("trigger", {}).get("periodic_schedule", {}), "interval_second"),
        ]:
            if key in holder:
                holder[key] = int(holder[key])
        body = {key: value for key, value in body.items() if value != ""}
    return request.method, request.path, query, body, request.headers["Authorization"]


class Pair:
    """Both clients on one server. Each call starts from the same objects."""

    def __init__(self, server, ours, python):
        self.server, self.ours, self.python = server, ours, python

    def agree(self, our_call, python_call, python_lookups=0):
        """Requires equivalent requests, and returns both results. Our changes stay."""
        api = self.server.api
        tables = api.experiments, api.pipelines, api.versions, api.runs, api.recurring_runs
        before = json.dumps(tables)
        self.server.requests.clear()
        theirs = python_call(self.python)
        expected = [meaning(request) for request in self.server.requests[python_lookups:]]
        for table, content in zip(tables, json.loads(before), strict=True):
            table.clear()
            table.update(content)
        self.server.requests.clear()
        result = our_call(self.ours)
        assert expected
        assert [meaning(request) for request in self.server.requests] == expected
        return result, theirs

    def agree_on(self, our_method, python_method, *ids):
        return self.agree(
            lambda ours: getattr(ours, our_method)(*ids),
            lambda python: getattr(python, python_method)(*ids),
        )


@pytest.fixture(params=["", "team-a"], ids=["single-user", "multi-user"])
def namespace(request):
    return request.param


@pytest.fixture
def pair(start_kfp_server, connect, connect_python, namespace):
    server = start_kfp_server(multi_user=bool(namespace), tokens={TOKEN}, prefix="/pipeline")
    ours = connect(server.url, token=TOKEN, name_space=namespace)
    return Pair(server, ours, connect_python(server.url, namespace))


def test_experiments_as_in_python(pair):
    made, _ = pair.agree(
        lambda ours: ours.CreateExperiment(NAME, "Why"),
        lambda python: python.create_experiment(NAME, "Why"),
        python_lookups=1,
    )
    found, theirs = pair.agree(
        lambda ours: ours.FindExperiment(NAME),
        lambda python: python.get_experiment(experiment_name=NAME),
    )
    assert found == made
    assert found == {
        "id": theirs.experiment_id,
        "name": NAME,
        "description": "Why",
        "archived": False,
        "created": theirs.created_at.timestamp(),
    }
    pair.agree_on("ArchiveExperiment", "archive_experiment", made["id"])
    assert pair.agree_on("FindExperiment", "get_experiment", made["id"])[0]["archived"]
    pair.agree_on("UnarchiveExperiment", "unarchive_experiment", made["id"])
    pair.agree_on("DeleteExperiment", "delete_experiment", made["id"])
    assert pair.ours.ListExperiments({}) == []


@pytest.mark.parametrize("file", ["plain", "on-kubernetes"])
def test_pipelines_and_versions_as_in_python(pair, namespace, files, file):
    path, text = str(files[file]), files[file].read_text()
    pipeline, _ = pair.agree(
        lambda ours: ours.UploadPipeline({"ir": text, "description": "1+1 & 100%"}),
        lambda python: python.upload_pipeline(path, None, "1+1 & 100%", namespace),
    )
    key = pipeline["id"]
    assert (pipeline["name"], pipeline["description"]) == (file, "1+1 & 100%")
    assert pair.agree_on("FindPipeline", "get_pipeline", key)[0] == pipeline
    assert pair.ours.FindPipeline(file) == pipeline
    if not namespace:  # By name, Python finds only shared pipelines.
        assert pair.agree_on("FindPipeline", "get_pipeline_id", file)[1] == key

    version, _ = pair.agree(
        lambda ours: ours.UploadVersion(key, {"name": NAME, "description": "New", "ir": text}),
        lambda python: python.upload_pipeline_version(path, NAME, key, description="New"),
    )
    assert (version["name"], version["pipeline_id"]) == (NAME, key)
    assert pair.agree_on("FindVersion", "get_pipeline_version", key, version["id"])[0] == version
    assert pair.ours.FindVersion(key, NAME) == version
    with pytest.raises(Refused, match="existing pipeline versions"):
        pair.ours.DeletePipeline(key)
    for each in pair.ours.ListVersions(key, {}):
        pair.agree_on("DeleteVersion", "delete_pipeline_version", key, each["id"])
    pair.agree_on("DeletePipeline", "delete_pipeline", key)
    assert pair.server.api.pipelines == {}


def test_runs_as_in_python(pair, files, request_for):
    experiment = pair.ours.CreateExperiment("e", "")["id"]
    request = request_for(
        NAME,
        experiment_id=experiment,
        parameters={name: json.dumps(value) for name, value in PARAMETERS.items()},
        pipeline_root="gs://b/r",
        service_account="runner",
    )
    run, _ = pair.agree(
        lambda ours: ours.CreateRun(request),
        lambda python: python.run_pipeline(
            experiment,
            NAME,
            str(files["plain"]),
            PARAMETERS,
            pipeline_root="gs://b/r",
            service_account="runner",
        ),
    )
    assert (run["state"], run["description"], run["finished"]) == ("PENDING", "", None)
    assert pair.ours.FindRun(NAME) == run
    key = run["id"]
    pair.agree_on("TerminateRun", "terminate_run", key)
    pair.ours.GetRun(key)
    pair.server.api.move(key, Step("FAILED", {"say": "FAILED", "next": "PENDING"}, "Out of memory"))
    pair.agree_on("ArchiveRun", "archive_run", key)

    run, theirs = pair.agree_on("GetRun", "get_run", key)
    assert (run["state"], run["error"], run["archived"]) == ("FAILED", "Out of memory", True)
    assert (run["experiment_id"], run["finished"]) == (experiment, theirs.finished_at.timestamp())
    assert [
        (t["id"], t["name"], t["state"], t["started"], t["finished"]) for t in run["tasks"]
    ] == [
        (
            t.task_id,
            t.display_name,
            t.state,
            t.start_time.timestamp(),
            t.end_time.timestamp() or None,
        )
        for t in theirs.run_details.task_details
    ]
    pair.agree_on("UnarchiveRun", "unarchive_run", key)
    pair.agree(
        lambda ours: ours.RetryRun(key), lambda python: python.runs.run_service_retry_run(key)
    )
    pair.agree_on("DeleteRun", "delete_run", key)
    assert pair.server.api.runs == {}


def test_a_run_takes_the_platform_spec_and_root_of_its_file(pair, files):
    experiment, path = pair.ours.CreateExperiment("e", "")["id"], files["on-kubernetes"]
    saved_on_windows = "\ufeff" + path.read_text().replace("\n", "\r\n")
    pair.agree(
        lambda ours: ours.CreateRun(
            {"name": "r", "experiment_id": experiment, "ir": saved_on_windows}
        ),
        # Python does not copy the root by itself.
        lambda python: python.run_pipeline(
            experiment, "r", str(path), pipeline_root="s3://bucket/root"
        ),
    )
    assert "KEY" in json.dumps(pair.server.requests[0].json["pipeline_spec"]["platform_spec"])


def test_a_run_of_an_uploaded_version_as_in_python(pair, request_for):
    experiment = pair.ours.CreateExperiment("e", "")["id"]
    pipeline = pair.ours.UploadPipeline(request_for("p"))["id"]
    source = {"pipeline_id": pipeline, "version_id": pair.ours.FindVersion(pipeline, "p")["id"]}
    pair.agree(
        lambda ours: ours.CreateRun({"name": "r", "experiment_id": experiment} | source),
        lambda python: python.run_pipeline(experiment, "r", **source),
    )
    latest = pair.ours.UploadVersion(pipeline, request_for("v2"))["id"]
    run = pair.ours.CreateRun({"name": "r", "experiment_id": experiment, "pipeline_id": pipeline})
    reference = pair.server.api.runs[run["id"]]["pipeline_version_reference"]
    assert reference["pipeline_version_id"] == latest


@pytest.mark.parametrize(
    ("schedule", "arguments"),
    [
        ({"cron": "0 30 2 * * *"}, {"cron_expression": "0 30 2 * * *"}),
        (
            {"interval": 90, "start": seconds(START), "end": seconds(END)},
            {"interval_second": 90, "start_time": START, "end_time": END},
        ),
        (
            {"interval": 1, "max_concurrency": 10, "catch_up": False, "enabled": False},
            {"interval_second": 1, "max_concurrency": 10, "no_catchup": True, "enabled": False},
        ),
    ],
)
def test_recurring_runs_as_in_python(pair, files, request_for, schedule, arguments):
    experiment = pair.ours.CreateExperiment("e", "")["id"]
    request = request_for(NAME, experiment_id=experiment, description="Why")
    made, _ = pair.agree(
        lambda ours: ours.CreateRecurringRun(request, schedule),
        lambda python: python.create_recurring_run(
            experiment, NAME, "Why", pipeline_package_path=str(files["plain"]), **arguments
        ),
    )
    defaults = {"cron": "", "interval": 0, "start": None, "end": None, "max_concurrency": 1}
    assert made["schedule"] == defaults | {"catch_up": True, "enabled": True} | schedule
    assert made["description"] == "Why"
    assert pair.ours.FindRecurringRun(NAME) == made
    for action, enabled in [("Disable", False), ("Enable", True)]:
        pair.agree_on(f"{action}RecurringRun", f"{action.lower()}_recurring_run", made["id"])
        found, _ = pair.agree_on("FindRecurringRun", "get_recurring_run", made["id"])
        assert found["schedule"]["enabled"] == enabled
    pair.agree_on("DeleteRecurringRun", "delete_recurring_run", made["id"])
    assert pair.server.api.recurring_runs == {}


@pytest.mark.parametrize("empty_pages", [False, True])
def test_lists_read_every_page_as_in_python(pair, namespace, request_for, empty_pages):
    ours = pair.ours
    for name in ["n1", "n2", "n3", "n4", "n5", "other"]:
        experiment = ours.CreateExperiment(name, "")["id"]
        pipeline = ours.UploadPipeline(request_for(name))["id"]
    for name in ["n1", "n2", "n3", "n4", "n5"]:
        ours.UploadVersion(pipeline, request_for(name))
        ours.CreateRun(request_for(name, experiment_id=experiment))
        ours.CreateRecurringRun(request_for(name, experiment_id=experiment), {"interval": 60})
    pair.server.api.empty_pages = empty_pages
    shared = {"page_size": 2, "sort_by": "display_name desc"}
    their_filter = json.dumps(
        {"predicates": [{"key": "display_name", "operation": 9, "string_value": "n"}]}
    )
    options = shared | {"filter": [{"key": "display_name", "operation": 4, "text": "n"}]}
    in_namespace, in_experiment = {"namespace": namespace}, {"experiment_id": experiment}

    def compare(method, arguments, items, **scope):
        def every_page(python):
            names, token = [], ""
            while token is not None:
                page = getattr(python, f"list_{items}")(
                    page_token=token, filter=their_filter, **shared, **scope
                )
                names += [item.display_name for item in getattr(page, items) or []]
                token = page.next_page_token
            return names

        found, theirs = pair.agree(lambda ours: getattr(ours, method)(*arguments), every_page)
        assert [item["name"] for item in found] == theirs == ["n5", "n4", "n3", "n2", "n1"]
        assert len(pair.server.requests) == (6 if empty_pages else 3)

    compare("ListExperiments", [options], "experiments", **in_namespace)
    compare("ListPipelines", [options], "pipelines", **in_namespace)
    compare("ListVersions", [pipeline, options], "pipeline_versions", pipeline_id=pipeline)
    for method, items in [("ListRuns", "runs"), ("ListRecurringRuns", "recurring_runs")]:
        compare(method, [options], items, **in_namespace)
        compare(method, [options | in_experiment], items, **in_experiment)


def test_limits_and_filters(ours, kfp_server):
    for name in "abcde":
        key = ours.CreateExperiment(name, "")["id"]
    kfp_server.api.experiments[key]["created_at"] = "2001-01-01T00:00:00Z"

    def names(*predicates, **options):
        found = ours.ListExperiments({"filter": predicates, "sort_by": "display_name"} | options)
        return "".join(experiment["name"] for experiment in found)

    assert names(limit=3, page_size=2) == "abc"
    assert len(kfp_server.sent("GET")) == 2
    with_c = [{"key": "display_name", "operation": number, "text": "c"} for number in range(5)]
    assert [names(predicate) for predicate in with_c] == ["c", "abde", "de", "ab", "c"]
    old = {"key": "created_at", "operation": 3, "time": seconds("2001-01-01T00:00:01Z")}
    assert names(with_c[2], old) == "e"
    assert names(old | {"operation": 2}, page_size=2) == "abcd"


def test_odd_names_stay_text(ours, request_for):
    for name in ODD_NAMES:
        experiment = ours.CreateExperiment(name, name)
        pipeline = ours.UploadPipeline(request_for(name, description=name))
        run = ours.CreateRun(request_for(name, description=name))
        for made in experiment, pipeline, run:
            assert (made["name"], made["description"]) == (name, name)
        assert ours.FindExperiment(name) == experiment
        assert ours.FindPipeline(name) == pipeline
        assert ours.FindVersion(pipeline["id"], name)["name"] == name
        assert ours.FindRun(name) == run


def test_a_name_must_mean_one_object(ours, kfp_server, request_for):
    with pytest.raises(Refused, match="NOT_FOUND: no run has the name or ID 'train'"):
        ours.FindRun("train")
    first, second = (ours.CreateRun(request_for())["id"] for _ in range(2))
    with pytest.raises(Refused, match=f"FAILED_PRECONDITION: 2 runs .*{first}, {second}"):
        ours.FindRun("train")

    key = ours.UploadPipeline(request_for("unique"))["id"]
    kfp_server.api.pipelines[key]["display_name"] = "Shown"
    assert ours.FindPipeline("unique")["id"] == ours.FindPipeline("Shown")["id"] == key


def test_namespaces_are_apart(start_kfp_server, connect):
    server = start_kfp_server(multi_user=True)
    server.api.namespaces = {"a", "b"}
    connect(server.url, name_space="a").CreateExperiment("e", "")
    with pytest.raises(Refused, match=r"NOT_FOUND: .* in namespace 'b'"):
        connect(server.url, name_space="b").FindExperiment("e")
    with pytest.raises(Refused, match=r"PERMISSION_DENIED: .*not authorized in namespace c"):
        connect(server.url, name_space="c").ListRuns({})
    with pytest.raises(Refused, match=r"INVALID_ARGUMENT: .*Namespace is empty"):
        connect(server.url).ListRuns({})


def test_an_expired_token_is_read_again(start_kfp_server, connect, tmp_path, request_for):
    server, file = start_kfp_server(tokens={TOKEN}), tmp_path / "token"
    file.write_text(TOKEN + "\n")
    ours = connect(server.url, token_file=str(file), retries=0)

    def rotate():
        server.tokens = {"secret.two"}
        file.write_text("secret.two\n")

    server.inject(Call(rotate))
    ours.CreateRun(request_for())
    sent = [request.headers["Authorization"] for request in server.requests]
    assert sent == [f"Bearer {TOKEN}", "Bearer secret.two"]
    assert len(server.api.runs) == 1

    server.tokens = set()
    with pytest.raises(Refused, match=r"UNAUTHENTICATED: .*HTTP 401: .*missing or expired$"):
        ours.ListRuns({})
    assert len(server.requests) == 3


def test_a_token_that_the_server_echoes_is_not_shown(kfp_server, connect):
    kfp_server.inject(error(16, f"cannot review {TOKEN} today"))
    with pytest.raises(Refused, match="cannot review <token> today"):
        connect(kfp_server.url, token=TOKEN).ListRuns({})


def test_a_taken_name_gives_the_servers_message(ours, kfp_server, request_for):
    ours.CreateExperiment("e", "")
    with pytest.raises(Refused, match=r"ALREADY_EXISTS: .*HTTP 409: The name e already exists"):
        ours.CreateExperiment("e", "")
    ours.UploadPipeline(request_for("p"))
    with pytest.raises(Refused, match=r"ALREADY_EXISTS: .*HTTP 409: The pipeline p already exists"):
        ours.UploadPipeline(request_for("p"))
    assert len(kfp_server.requests) == 4


def test_a_500_is_tried_again_for_a_read_but_not_for_a_run(ours, kfp_server, request_for):
    kfp_server.inject(error(INTERNAL, "the database is busy"), times=3)
    assert ours.ListRuns({}) == []
    request = request_for()
    request["ir"] = request["ir"].replace("schemaVersion: 2.1.0", "schemaVersion: 2.0.0")
    with pytest.raises(Refused, match=r"INTERNAL: .*HTTP 500: schemaVersion must be 2\.1\.0$"):
        ours.CreateRun(request)
    assert len(kfp_server.sent("POST")) == 1


@pytest.mark.parametrize(
    ("status", "code", "tries"),
    [
        (502, "UNAVAILABLE", 4),
        (403, "PERMISSION_DENIED", 1),
        (404, "FAILED_PRECONDITION", 1),
        (200, "FAILED_PRECONDITION", 1),
    ],
)
def test_an_html_page_is_shown_by_its_title(ours, kfp_server, status, code, tries):
    kfp_server.inject(html_page(status), times=9)
    with pytest.raises(Refused, match=f"{code}: [^<]*HTML page titled '{status} Gateway'[^<]*$"):
        ours.ListRuns({})
    assert len(kfp_server.requests) == tries


@pytest.mark.parametrize("fault", [Drop(), Truncate()], ids=["drop", "truncate"])
def test_a_list_goes_on_after_a_broken_page(ours, kfp_server, fault):
    for name in "abc":
        ours.CreateExperiment(name, "")
    kfp_server.inject(fault, "GET", skip=1, times=2)
    assert [found["name"] for found in ours.ListExperiments({"page_size": 1})] == ["a", "b", "c"]


@pytest.fixture(params=["runs", "recurring_runs"])
def create(request, ours, kfp_server, request_for):
    """create() makes a run or a recurring run. One of the same name is there already."""

    def call():
        if request.param == "runs":
            return ours.CreateRun(request_for(description="Why"))
        return ours.CreateRecurringRun(request_for(description="Why"), {"interval": 60})

    call()  # This also leaves a connection open, on which libcurl would resend.
    kfp_server.requests.clear()
    return call, getattr(kfp_server.api, request.param)


@pytest.mark.parametrize(
    "fault",
    [
        Drop(after_effect=True),
        Truncate(),
        html_page(504, after_effect=True),
        html_page(200, after_effect=True),
        error(INTERNAL, "failed late", after_effect=True),
    ],
    ids=["drop", "truncate", "504", "200", "500"],
)
def test_a_run_whose_answer_is_lost_is_found(kfp_server, create, fault):
    call, table = create
    kfp_server.inject(fault, "POST")
    made = call()
    assert list(table)[1:] == [made["id"]]
    assert made["description"] == "Why"
    assert len(kfp_server.sent("POST")) == 1


@pytest.mark.parametrize("fault", [Drop(), html_page(503)], ids=["drop", "503"])
def test_a_run_that_may_be_lost_is_not_sent_again(kfp_server, create, fault):
    call, table = create
    kfp_server.inject(fault, "POST")
    with pytest.raises(Refused, match=r"UNKNOWN: .*may or may not.*run 'train' before you start"):
        call()
    assert len(kfp_server.sent("POST")) == len(table) == 1


def test_a_run_that_appears_late_is_found(kfp_server, create):
    call, table = create

    def finish_creating():
        [post] = kfp_server.sent("POST")
        kfp_server.api.call("POST", post.path, {}, post.body, None)

    kfp_server.inject(html_page(504), "POST")
    kfp_server.inject(Call(finish_creating), "GET", skip=2)
    assert call()["id"] == list(table)[1]


def test_a_server_that_hangs(kfp_server, connect, request_for):
    ours = connect(kfp_server.url, timeout=0.2, retries=1)
    kfp_server.inject(Hang(after_effect=True), times=9)
    with pytest.raises(Refused, match=r"DEADLINE_EXCEEDED: .*timed out"):
        ours.ListRuns({})
    with pytest.raises(Refused, match=r"UNKNOWN: POST .*timed out"):
        ours.CreateRun(request_for())
    assert len(kfp_server.api.runs) <= 1


def test_a_run_that_never_left_is_known_not_to_exist(connect, request_for):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Refused, match="UNAVAILABLE: POST"):
            connect(f"http://127.0.0.1:{deaf.getsockname()[1]}").CreateRun(request_for())


def test_tls_is_verified_unless_turned_off(start_kfp_server, connect, tmp_path):
    server, other = start_kfp_server(tls=True), start_kfp_server(tls=True)
    (tmp_path / "bad.pem").write_text("no certificate")
    for url, options, message in [
        (server.url, {}, "FAILED_PRECONDITION: .*cannot verify"),
        (server.url, {"ca_file": str(other.ca_file)}, "cannot verify"),
        (server.url, {"ca_file": str(tmp_path / "bad.pem")}, "must hold PEM"),
        (server.url.replace("127.0.0.1", "localhost"), {"ca_file": str(server.ca_file)}, "verify"),
    ]:
        with pytest.raises(Refused, match=message):
            connect(url, token=TOKEN, **options).CreateExperiment("e", "")
    assert server.requests == []
    assert connect(server.url, ca_file=str(server.ca_file)).ListRuns({}) == []
    assert connect(server.url, verify_tls=False).ListRuns({}) == []


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(start_kfp_server, connect, request_for, status):
    server, elsewhere = start_kfp_server(), start_kfp_server()
    target = f"{elsewhere.url}/apis/v2beta1/runs"
    server.inject(redirect(f"{target}?state=private", status), times=2)
    ours = connect(server.url, token=TOKEN)
    for call in lambda: ours.ListRuns({}), lambda: ours.CreateRun(request_for()):
        with pytest.raises(Refused, match=f"FAILED_PRECONDITION: .*a redirect to '{target}'"):
            call()
    assert elsewhere.requests == []


def test_plain_http_does_not_show_the_token_to_a_proxy(start_kfp_server, connect):
    server, proxy = start_kfp_server(), start_kfp_server()
    ours = connect(server.url, env={"http_proxy": proxy.url, "all_proxy": proxy.url}, token=TOKEN)
    assert ours.ListRuns({}) == []
    assert proxy.requests == []

"""A model of what Kubeflow's API server keeps and refuses. kfp_server.py puts it on a socket.

It follows the source of Kubeflow Pipelines 2.17, and runs nothing: a script moves each run on.
"""

import base64
import json
import operator
import re
import urllib.parse
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

Object = dict[str, Any]
Query = Mapping[str, str]

# gRPC's codes, and the HTTP status of each.
INVALID, NOT_FOUND, EXISTS, DENIED, ABORTED, INTERNAL, UNAUTHENTICATED = 3, 5, 6, 7, 10, 13, 16
HTTP_STATUS = {3: 400, 5: 404, 6: 409, 7: 403, 10: 409, 13: 500, 14: 503, 16: 401}

FINAL_STATES = ("SUCCEEDED", "FAILED", "SKIPPED", "CANCELED")
# The server writes this for a time that has not come.
NEVER = "1970-01-01T00:00:00Z"


class ApiError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def require(holds: object, message: str, code: int = INVALID) -> None:
    if not holds:
        raise ApiError(code, message)


@dataclass
class Step:
    """A run's next state. A task is a name, or a name and `#` and a mark to tell it from its like.

    Tasks of earlier steps keep their state.
    """

    state: str
    tasks: dict[str, str] = field(default_factory=dict)
    error: str = ""


@dataclass
class Upload:
    filename: str
    content: bytes


@dataclass
class SpecReader:
    """What the standard library lacks. Each raises if its input is wrong."""

    yaml_documents: Callable[[bytes], list[Any]]
    check_pipeline_spec: Callable[[Object], object]


# A message's fields: a type, `datetime`, an enum's names, a message, or a list of one of those.
_TIMES = {"start_time": datetime, "end_time": datetime}
_JOB = {
    "display_name": str,
    "description": str,
    "experiment_id": str,
    "service_account": str,
    "pipeline_spec": dict,
    "pipeline_version_reference": {"pipeline_id": str, "pipeline_version_id": str},
    "runtime_config": {"parameters": dict, "pipeline_root": str},
}
_RECURRING_RUN = _JOB | {
    "namespace": str,
    "max_concurrency": int,
    "no_catchup": bool,
    "mode": ("MODE_UNSPECIFIED", "ENABLE", "DISABLE"),
    "trigger": {
        "cron_schedule": {"cron": str} | _TIMES,
        "periodic_schedule": {"interval_second": int} | _TIMES,
    },
}
_EXPERIMENT = {"display_name": str, "description": str, "namespace": str}
_OPERATIONS: dict[str, Callable[[Any, Any], bool] | None] = {  # In the order of their numbers.
    "OPERATION_UNSPECIFIED": None,
    "EQUALS": operator.eq,
    "NOT_EQUALS": operator.ne,
    "GREATER_THAN": operator.gt,
    "": None,
    "GREATER_THAN_EQUALS": operator.ge,
    "LESS_THAN": operator.lt,
    "LESS_THAN_EQUALS": operator.le,
    "IN": lambda value, values: value in values["values"],
    "IS_SUBSTRING": operator.contains,
}
_FILTER = {
    "predicates": [
        {
            "key": str,
            "operation": tuple(_OPERATIONS),
            "string_value": str,
            "int_value": int,
            "long_value": int,
            "timestamp_value": datetime,
            "string_values": {"values": [str]},
        }
    ]
}
_KINDS = {
    "STRING": (str,),
    "NUMBER_INTEGER": (int, float),
    "NUMBER_DOUBLE": (int, float),
    "BOOLEAN": (bool,),
    "LIST": (list,),
    "STRUCT": (dict,),
}


def _time(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _now() -> str:
    return _time(datetime.now(UTC))


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _decode(value: Any, shape: Any, name: str) -> Any:  # noqa: ANN401
    """Reads as protobuf does: either spelling of a key, no unknown key, int64 as text or number."""
    wrong = f"proto: invalid value for {name}: {json.dumps(value)[:80]}"
    if isinstance(shape, dict):
        require(isinstance(value, dict), wrong)
        known = {key: key for key in shape} | {_camel(key): key for key in shape}
        for key in value:
            require(key in known, f'proto: unknown field "{key}"')
        return {
            known[key]: _decode(inner, shape[known[key]], key)
            for key, inner in value.items()
            if inner is not None
        }
    if isinstance(shape, list):
        require(isinstance(value, list), wrong)
        return [_decode(item, shape[0], name) for item in value]
    if isinstance(shape, tuple):
        require(value in shape or value in range(len(shape)), wrong)
        return value if value in shape else shape[value]
    if shape is int:
        require(re.fullmatch(r"-?\d+", str(value)), wrong)
        return str(value)
    if shape is datetime:
        rfc_3339 = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)"
        require(re.fullmatch(rfc_3339, str(value)), wrong)
        return _time(datetime.fromisoformat(value))
    require(isinstance(value, shape), wrong)
    return value


def _parse(text: str | bytes, shape: Mapping[str, object]) -> Object:
    try:
        message: Object = _decode(json.loads(text), shape, "the message")
    except ValueError as error:
        raise ApiError(INVALID, f"proto: syntax error: {error}") from None
    return message


def _without_defaults(message: Object) -> Object:
    return {key: value for key, value in message.items() if value}


def _check_length(what: str, text: str, limit: int) -> None:
    require(len(text.encode()) <= limit, f"{what} length cannot exceed {limit}")


def _matcher(text: str, keys: Sequence[str]) -> Callable[[Object], bool]:
    require(not re.search("%(?![0-9a-fA-F]{2})", text), "Invalid filter: invalid URL escape")
    # The server decodes a filter for a second time.
    predicates = _parse(urllib.parse.unquote_plus(text or "{}"), _FILTER).get("predicates", [])
    tests = []
    for predicate in predicates:
        key, name = predicate.pop("key", ""), predicate.pop("operation", "")
        compare = _OPERATIONS[name]
        require(key in keys, f'no support for filtering on unrecognized field "{key}"')
        require(len(predicate) == 1, f'the predicate on "{key}" needs one value')
        if compare is None or (name == "IN") != ("string_values" in predicate):
            raise ApiError(INVALID, f'invalid operation in the predicate on "{key}"')
        tests.append((key, compare, *predicate.values()))
    return lambda item: all(compare(item.get(key, ""), value) for key, compare, value in tests)


def _check_parameters(spec: Object, given: Object) -> None:
    declared = spec["root"].get("inputDefinitions", {}).get("parameters", {})
    for name in given:
        require(name in declared, f"parameter(s) provided are not required by pipeline: {name}")
    for name, parameter in declared.items():
        if name not in given:
            optional = parameter.get("isOptional") or "defaultValue" in parameter
            require(optional, f"parameter {name} is not optional, yet has no value")
            continue
        kind = parameter.get("parameterType")
        require(
            type(given[name]) in _KINDS.get(kind, ()),
            f"input parameter {name} requires type {kind}, but the value is not of that type",
        )
        require(
            given[name] in parameter.get("literals", [given[name]]),
            f"input parameter {name} is not one of its literals",
        )


def _check_graph(spec: Object) -> None:
    components = spec.get("components", {})
    executors = spec.get("deploymentSpec", {}).get("executors", {})
    for name, component in (components | {"root": spec["root"]}).items():
        if "dag" not in component:
            executor = executors.get(component.get("executorLabel"))
            require(executor, f"component {name}: executor not found", INTERNAL)
            require("resolver" not in executor, "resolvers are not implemented", INTERNAL)
            continue
        tasks = component["dag"].get("tasks", {})
        require(tasks, f"component {name}: the DAG has no task", INTERNAL)
        for key, task in tasks.items():
            known = task.get("componentRef", {}).get("name") in components
            require(known, f"task {key}: component not found", INTERNAL)
            known = set(task.get("dependentTasks", [])) <= set(tasks)
            require(known, f"task {key}: unknown dependency", INTERNAL)
            require("artifactIterator" not in task, "artifact iterator not implemented", INTERNAL)


class Api:
    """Each table maps IDs to objects as the server sends them. Tests may read and change them."""

    def __init__(self, reader: SpecReader, multi_user: bool) -> None:
        self.multi_user = multi_user
        # Those that the caller may use on a multi-user server. None is all.
        self.namespaces: set[str] | None = None
        self.max_page_size = 200
        # Whether a page with no items and a token comes before each page.
        self.empty_pages = False
        # What each new or retried run goes through: one step for each GET of it.
        self.script: list[Step] = []

        self.experiments: dict[str, Object] = {}
        self.pipelines: dict[str, Object] = {}
        self.versions: dict[str, Object] = {}
        self.runs: dict[str, Object] = {}
        self.recurring_runs: dict[str, Object] = {}

        self._reader = reader
        self._steps: dict[str, list[Step]] = {}

    def move(self, run_id: str, step: Step) -> None:
        """Takes a step at once."""
        run, now = self.runs[run_id], _now()
        if step.state != run.get("state"):
            run.setdefault("state_history", []).append({"update_time": now, "state": step.state})
        run.update(state=step.state, finished_at=now if step.state in FINAL_STATES else NEVER)
        run.pop("error", None)
        if step.error:
            run["error"] = {"code": INTERNAL, "message": step.error}
        for name, state in step.tasks.items():
            tasks = run.setdefault("run_details", {"task_details": []})["task_details"]
            task_id = str(uuid.uuid5(uuid.UUID(run_id), name))
            if all(task["task_id"] != task_id for task in tasks):
                tasks.append(
                    {"task_id": task_id, "display_name": name.partition("#")[0], "start_time": now}
                )
            task = next(task for task in tasks if task["task_id"] == task_id)
            task.update(run_id=run_id, state=state)
            task["end_time"] = now if state in FINAL_STATES else NEVER

    def call(
        self, method: str, path: str, query: Query, body: bytes, upload: Upload | None
    ) -> Object:
        """`path` follows /apis/v2beta1/, and is still escaped. Raises ApiError."""
        path, _, action = path.partition(":")
        match method, [urllib.parse.unquote(part) for part in path.split("/")], action:
            case "GET", ["healthz"], "":
                return _without_defaults({"tag_name": "2.17.0", "multi_user": self.multi_user})

            case "POST", ["experiments"], "":
                return self._create_experiment(_parse(body, _EXPERIMENT))
            case "GET", ["experiments"], "":
                items = self._in_namespace(self.experiments, query)
                return self._page("experiments", items, query, "experiment_id", "storage_state")
            case "GET", ["experiments", key], "":
                return self._get(self.experiments, "Experiment", key)
            case "DELETE", ["experiments", key], "":
                self._get(self.experiments, "Experiment", key)
                del self.experiments[key]
            case "POST", ["experiments", key], "archive" | "unarchive":
                state = "ARCHIVED" if action == "archive" else "AVAILABLE"
                self._get(self.experiments, "Experiment", key)["storage_state"] = state

            case "POST", ["pipelines", "upload"], "":
                return self._upload_pipeline(query, upload)
            case "POST", ["pipelines", "upload_version"], "":
                return self._upload_version(query, upload)
            case "GET", ["pipelines"], "":
                items = self._in_namespace(self.pipelines, query, shared=True)
                return self._page("pipelines", items, query, "pipeline_id", "name")
            case "GET", ["pipelines", "names", name], "":
                items = self._in_namespace(self.pipelines, query, shared=True)
                return self._get({item["name"]: item for item in items}, "Pipeline", name)
            case "GET", ["pipelines", key], "":
                return self._get(self.pipelines, "Pipeline", key)
            case "DELETE", ["pipelines", key], "":
                versions = self._versions_of(key)
                require(
                    not versions or query.get("cascade", "").lower() == "true",
                    f"Failed to delete pipeline with id {key} as it has existing pipeline versions",
                )
                for version_id in versions:
                    del self.versions[version_id]
                del self.pipelines[key]
            case "GET", ["pipelines", key, "versions"], "":
                items = list(self._versions_of(key).values())
                return self._page("pipeline_versions", items, query, "pipeline_version_id", "name")
            case "GET", ["pipelines", key, "versions", version_id], "":
                return self._get(self._versions_of(key), "PipelineVersion", version_id)
            case "DELETE", ["pipelines", key, "versions", version_id], "":
                self._get(self._versions_of(key), "PipelineVersion", version_id)
                del self.versions[version_id]

            case "POST", ["runs"], "":
                return self._create_run(_parse(body, _JOB))
            case "GET", ["runs"], "":
                items = self._in_experiment(self.runs, query)
                keys = ("run_id", "experiment_id", "state", "storage_state", "finished_at")
                return self._page("runs", items, query, *keys)
            case "GET", ["runs", key], "":
                run = self._get(self.runs, "Run", key)
                if self._steps.get(key):
                    self.move(key, self._steps[key].pop(0))
                return run
            case "DELETE", ["runs", key], "":
                self._get(self.runs, "Run", key)
                del self.runs[key]
            case "POST", ["runs", key], "archive" | "unarchive":
                state = "ARCHIVED" if action == "archive" else "AVAILABLE"
                self._get(self.runs, "Run", key)["storage_state"] = state
            case "POST", ["runs", key], "terminate":
                state = self._get(self.runs, "Run", key)["state"]
                require(state not in FINAL_STATES, f"Failed to terminate run {key}: it has ended")
                self.move(key, Step("CANCELING"))
                self._steps[key] = [Step("FAILED")]
            case "POST", ["runs", key], "retry":
                state = self._get(self.runs, "Run", key)["state"]
                require(state == "FAILED", "Workflow must be Failed/Error to retry", ABORTED)
                self.move(key, Step("PENDING"))
                self._steps[key] = list(self.script)

            case "POST", ["recurringruns"], "":
                return self._create_recurring_run(_parse(body, _RECURRING_RUN))
            case "GET", ["recurringruns"], "":
                items = self._in_experiment(self.recurring_runs, query)
                return self._page("recurringRuns", items, query, "recurring_run_id")
            case "GET", ["recurringruns", key], "":
                return self._get(self.recurring_runs, "Job", key)
            case "DELETE", ["recurringruns", key], "":
                self._get(self.recurring_runs, "Job", key)
                del self.recurring_runs[key]
            case "POST", ["recurringruns", key], "enable" | "disable":
                mode = action.upper()
                self._get(self.recurring_runs, "Job", key).update(mode=mode, status=mode + "D")

            case _:
                raise ApiError(NOT_FOUND, "Not Found")
        return {}

    def _namespace(self, name: str) -> str:
        """The namespace that counts, if the caller may use it."""
        _check_length("Namespace", name, 63)
        if not self.multi_user:
            return ""
        allowed = not name or self.namespaces is None or name in self.namespaces
        require(allowed, f"User is not authorized in namespace {name}", DENIED)
        return name

    def _get(self, table: Mapping[str, Object], kind: str, key: str) -> Object:
        require(key in table, f"ResourceNotFoundError: {kind} {key} not found", NOT_FOUND)
        owner = self.experiments.get(table[key].get("experiment_id", ""), table[key])
        self._namespace(owner.get("namespace", ""))
        return table[key]

    def _in_namespace(
        self, table: Mapping[str, Object], query: Query, shared: bool = False
    ) -> list[Object]:
        namespace = self._namespace(query.get("namespace", ""))
        require(namespace or shared or not self.multi_user, "Namespace is empty in multi-user mode")
        return [item for item in table.values() if item.get("namespace", "") == namespace]

    def _in_experiment(self, table: Mapping[str, Object], query: Query) -> list[Object]:
        if query.get("experiment_id"):
            experiments = [self._get(self.experiments, "Experiment", query["experiment_id"])]
        else:
            experiments = self._in_namespace(self.experiments, query)
        ids = {experiment["experiment_id"] for experiment in experiments}
        return [item for item in table.values() if item["experiment_id"] in ids]

    def _versions_of(self, pipeline_id: str) -> dict[str, Object]:
        self._get(self.pipelines, "Pipeline", pipeline_id)
        return {key: v for key, v in self.versions.items() if v["pipeline_id"] == pipeline_id}

    def _page(self, name: str, items: list[Object], query: Query, *own_keys: str) -> Object:
        keys = ("display_name", "description", "created_at", *own_keys)
        criteria = {key: query.get(key, "") for key in ("filter", "sort_by")}
        start, send_empty = 0, self.empty_pages
        if query.get("page_token"):
            try:
                token = json.loads(base64.b64decode(query["page_token"], validate=True)[3:])
            except ValueError:
                raise ApiError(INVALID, "Invalid page token") from None
            same = all(text in ("", token["criteria"][key]) for key, text in criteria.items())
            # The token turns a time into a number of another type, which never matches.
            same = same and "timestamp_value" not in criteria["filter"]
            require(same, "page token does not match the supplied sort by or filtering criteria")
            criteria, start, send_empty = token["criteria"], token["start"], token["empty"]
        require(re.fullmatch(r"\d+", query.get("page_size", "0")), "Invalid page size")
        size = min(int(query.get("page_size", 0)) or 20, self.max_page_size)

        key, _, order = (criteria["sort_by"] or "created_at").partition(" ")
        require(key in keys and order in ("", "asc", "desc"), f"Invalid sorting: {key} {order}")
        items = sorted(
            filter(_matcher(criteria["filter"], keys), items), key=lambda item: item.get(key, "")
        )
        if order == "desc":
            items.reverse()

        end = start if send_empty else start + size
        page = {name: items[start:end], "total_size": len(items)}
        if end < len(items):
            token = {"criteria": criteria, "start": end, "empty": self.empty_pages and end > start}
            # The first bytes give "++//", which a client must escape.
            text = base64.b64encode(b"\xfb\xef\xff" + json.dumps(token).encode())
            page["next_page_token"] = text.decode()
        return _without_defaults(page)

    def _add(self, table: dict[str, Object], id_key: str, item: Object) -> Object:
        key = str(uuid.uuid4())
        table[key] = _without_defaults(item) | {id_key: key, "created_at": _now()}
        return table[key]

    def _create_experiment(self, body: Object) -> Object:
        name = body.get("display_name", "")
        require(name, "Experiment must have a non-empty name")
        _check_length("Experiment.Name", name, 128)
        taken = any(e["display_name"] == name for e in self._in_namespace(self.experiments, body))
        require(not taken, f"The name {name} already exists. Please specify a new name", EXISTS)
        namespace = self._namespace(body.get("namespace", ""))
        body = body | {"namespace": namespace, "storage_state": "AVAILABLE"}
        return self._add(self.experiments, "experiment_id", body)

    def _checked_spec(self, documents: list[Any]) -> Object:
        """One object, in the form that a run's `pipeline_spec` has."""
        require(all(isinstance(d, dict) for d in documents), "unknown template format", INTERNAL)
        specs = [d for d in documents if "pipelineInfo" in d or "pipeline_info" in d]
        platforms = [d for d in documents if "kubernetes" in d.get("platforms", {})]
        require(len(specs) == 1 and len(platforms) <= 1, "expected one spec of each kind", INTERNAL)
        spec: Object = specs[0]
        try:
            self._reader.check_pipeline_spec(spec)
        except Exception as error:
            raise ApiError(INTERNAL, f"invalid v2 pipeline spec: {error}") from None
        require(spec.get("schemaVersion") == "2.1.0", "schemaVersion must be 2.1.0", INTERNAL)
        name = spec.get("pipelineInfo", {}).get("name", "")
        require(re.fullmatch("[a-z0-9][a-z0-9-]{0,127}", name), "invalid pipeline name", INTERNAL)
        require("root" in spec, "invalid v2 pipeline spec: root component is empty", INTERNAL)
        return {"pipeline_spec": spec, "platform_spec": platforms[0]} if platforms else spec

    def _read_upload(self, query: Query, upload: Upload | None, name_limit: int) -> Object:
        """A version, but for its IDs."""
        if upload is None:
            raise ApiError(INVALID, "Failed to read pipeline from file: http: no such file")
        require(len(upload.content) <= 32 << 20, "File size too large")
        require(upload.filename.endswith((".yaml", ".yml", ".json")), "Unexpected file format")
        name = query.get("name") or query.get("display_name") or upload.filename
        _check_length("Name", name, name_limit)
        try:
            documents = self._reader.yaml_documents(upload.content)
        except Exception as error:
            raise ApiError(INTERNAL, f"unknown template format: {error}") from None
        return {
            "name": name,
            "display_name": query.get("display_name") or name,
            "description": query.get("description"),
            "pipeline_spec": self._checked_spec([d for d in documents if d is not None]),
        }

    def _upload_pipeline(self, query: Query, upload: Upload | None) -> Object:
        version = self._read_upload(query, upload, 128)
        others = self._in_namespace(self.pipelines, query, shared=True)
        taken = any(other["name"] == version["name"] for other in others)
        require(not taken, f"The pipeline {version['name']} already exists", EXISTS)
        namespace = self._namespace(query.get("namespace", ""))
        pipeline = version | {"namespace": namespace, "pipeline_spec": None}
        pipeline = self._add(self.pipelines, "pipeline_id", pipeline)
        version["pipeline_id"] = pipeline["pipeline_id"]
        self._add(self.versions, "pipeline_version_id", version)
        return pipeline

    def _upload_version(self, query: Query, upload: Upload | None) -> Object:
        version = self._read_upload(query, upload, 127)
        version["pipeline_id"] = query.get("pipelineid", "")
        others = self._versions_of(version["pipeline_id"]).values()
        taken = any(other["name"] == version["name"] for other in others)
        require(not taken, f"The pipeline version {version['name']} already exists", EXISTS)
        return self._add(self.versions, "pipeline_version_id", version)

    def _checked_job(self, body: Object) -> Object:
        """What runs and recurring runs share."""
        require(body.get("display_name"), "The name is empty. Please specify a name", INTERNAL)
        reference = body.get("pipeline_version_reference")
        require(
            (reference is None) != ("pipeline_spec" not in body),
            "Give either pipeline_spec or pipeline_version_reference",
        )
        if reference is None:
            spec = body["pipeline_spec"]
            spec = self._checked_spec(list(spec.values()) if "pipeline_spec" in spec else [spec])
        else:
            versions = self._versions_of(reference.get("pipeline_id", ""))
            version_id = reference.get("pipeline_version_id") or next(reversed(versions), "")
            spec = self._get(versions, "PipelineVersion", version_id)["pipeline_spec"]
            reference["pipeline_version_id"] = version_id
        spec = spec.get("pipeline_spec", spec)
        _check_parameters(spec, body.get("runtime_config", {}).get("parameters", {}))
        _check_graph(spec)

        if not body.get("experiment_id"):
            require(not self.multi_user, "Experiment id can not be empty in multi-user mode")
            known = [e for e in self.experiments.values() if e["display_name"] == "Default"]
            default = known[0] if known else self._create_experiment({"display_name": "Default"})
            body["experiment_id"] = default["experiment_id"]
        experiment = self._get(self.experiments, "Experiment", body["experiment_id"])
        namespace = self._namespace(body.get("namespace", ""))
        require(namespace in ("", experiment.get("namespace")), "The experiment is elsewhere")
        return body

    def _create_run(self, body: Object) -> Object:
        run = self._checked_job(body) | {"storage_state": "AVAILABLE"}
        run = self._add(self.runs, "run_id", run)
        self.move(run["run_id"], Step("PENDING"))
        self._steps[run["run_id"]] = list(self.script)
        return run

    def _create_recurring_run(self, body: Object) -> Object:
        require(1 <= int(body.get("max_concurrency", 0)) <= 10, "Max concurrency must be 1 to 10")
        match body.get("trigger"):
            case {"cron_schedule": {"cron": cron}, **others} if not others:
                valid = len(cron.split()) == 6 or cron.startswith("@")
                require(valid, f"Schedule cron is not a supported format: {cron}")
            case {"periodic_schedule": {"interval_second": seconds}, **others} if not others:
                require(int(seconds) >= 1, "The period must be at least 1 second")
            case _:
                raise ApiError(INVALID, "The trigger needs a cron or a periodic schedule")
        job = self._checked_job(body)
        mode = "ENABLE" if job.get("mode") == "ENABLE" else "DISABLE"
        namespace = self.experiments[job["experiment_id"]].get("namespace")
        job |= {"mode": mode, "status": mode + "D", "namespace": namespace}
        return self._add(self.recurring_runs, "recurring_run_id", job)

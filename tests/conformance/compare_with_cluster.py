"""Runs generated programs on a real Kubeflow, twice each, and compares what every task received
with the model of the backend and with what the program means.

CI has no cluster, so it does not run this. tests/README.md has the command.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import boto3
import yaml
from google.protobuf.json_format import MessageToDict
from ml_metadata import MetadataStore
from ml_metadata.proto import metadata_store_pb2

Json = Any
# The package of ML Metadata has no types.
Execution = Any
PLACEHOLDER = re.compile(r"\{\{\$\.inputs\.parameters\['([^']+)'\]\}\}")
HIDDEN = "penstock--"


def as_launched(value: Json, inputs: dict[str, Json]) -> Json:
    """The metadata store has a value from before the launcher fills in its placeholders."""

    def operand(match: re.Match[str]) -> str:
        part = as_launched(inputs[match[1]], {}) if match[1] in inputs else match[0]
        if isinstance(part, str):
            return part
        return json.dumps(part, ensure_ascii=False, separators=(",", ":"), sort_keys=True)

    match value:
        case str():
            return PLACEHOLDER.sub(operand, value)
        case float() if value.is_integer():
            return int(value)
        case list():
            return [as_launched(item, inputs) for item in value]
        case dict():
            return {key: as_launched(item, inputs) for key, item in value.items()}
    return value


def inputs_of(spec: Json, task: str) -> Json:
    """The tasks of several rounds share a component, so its name need not be the task's."""
    groups = [
        it["dag"]["tasks"] for it in (spec["root"], *spec["components"].values()) if "dag" in it
    ]
    component = next(it[task]["componentRef"]["name"] for it in groups if task in it)
    return spec["components"][component]["inputDefinitions"]


class Cluster:
    def __init__(self, host: str, metadata: str) -> None:
        self.host = host
        name, port = metadata.rsplit(":", 1)
        self.metadata = MetadataStore(
            metadata_store_pb2.MetadataStoreClientConfig(host=name, port=int(port))
        )
        self.objects = boto3.client("s3")

    def call(self, route: str, body: Json = None) -> Json:
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(f"{self.host}/apis/v2beta1/{route}", data, 120) as answer:
            return json.load(answer)

    def put(self, uri: str, content: str) -> None:
        bucket, key = uri.split("/", 3)[2:]
        self.objects.put_object(Bucket=bucket, Key=key, Body=content.encode())

    def get(self, uri: str) -> str:
        bucket, key = uri.split("/", 3)[2:]
        return str(self.objects.get_object(Bucket=bucket, Key=key)["Body"].read().decode())

    def run(self, spec: Json, parameters: Json) -> tuple[Json, int]:
        """Returns the outcome in the form of the model's, and the number of pods."""
        request = {
            "display_name": spec["pipelineInfo"]["name"],
            "pipeline_spec": spec,
            "runtime_config": {"parameters": parameters},
        }
        route = "runs/" + self.call("runs", request)["run_id"]
        while (run := self.call(route)).get("state") not in ("SUCCEEDED", "FAILED"):
            time.sleep(3)
        context = self.metadata.get_context_by_type_and_name("system.PipelineRun", run["run_id"])
        executions = {it.id: it for it in self.metadata.get_executions_by_context(context.id)}
        tasks = {}
        pods = len(executions)
        for execution in executions.values():
            name = execution.custom_properties["task_name"].string_value
            state = execution.State.Name(execution.last_known_state)
            # A container that is not cached has a pod beside its driver's.
            pods += "image" in execution.custom_properties and state in ("COMPLETE", "FAILED")
            # A task whose own condition is false is recorded as canceled.
            if name.startswith("user-") and state != "CANCELED":
                key = name.split("-")[1] + "".join(indexes_of(execution, executions))
                tasks[key] = self.received(execution, inputs_of(spec, name))
                # A task that may fail always completes, and an output tells how it went.
                outputs = MessageToDict(execution.custom_properties["outputs"].struct_value)
                tasks[key]["succeeded"] = state in ("COMPLETE", "CACHED") and outputs.get(
                    "penstock-succeeded", True
                )
        return {"succeeded": run["state"] == "SUCCEEDED", "tasks": tasks}, pods

    def received(self, execution: Execution, ports: Json) -> Json:
        inputs = MessageToDict(execution.custom_properties["inputs"].struct_value)
        record = {}
        for name in ports.get("parameters", {}):
            value = as_launched(inputs.get(name), inputs)
            record[name] = value["state"] if isinstance(value, dict) and "state" in value else value
        files: dict[str, list[str]] = {name: [] for name in ports.get("artifacts", {})}
        for event in self.metadata.get_events_by_execution_ids([execution.id]):
            if event.type == event.INPUT and event.path.steps[0].key in files:
                (artifact,) = self.metadata.get_artifacts_by_id([event.artifact_id])
                files[event.path.steps[0].key].append(self.get(artifact.uri))
        for name, contents in files.items():
            is_list = ports["artifacts"][name].get("isArtifactList")
            record[name] = contents if is_list else contents[0]
        return record


def indexes_of(execution: Execution, executions: dict[int, Execution]) -> Iterator[str]:
    facts = execution.custom_properties
    if "parent_dag_id" in facts:
        yield from indexes_of(executions[facts["parent_dag_id"].int_value], executions)
    if "iteration_index" in facts and not facts["task_name"].string_value.startswith(HIDDEN):
        yield f"[{facts['iteration_index'].int_value}]"


def comparable(outcome: Json, spec: Json) -> Json:
    """The metadata store counts no attempts, and keeps a list of artifacts in no order."""
    tasks = {}
    for key, record in outcome["tasks"].items():
        files = inputs_of(spec, "user-" + key.split("[")[0]).get("artifacts", {})
        tasks[key] = {
            name: sorted(value) if name in files and isinstance(value, list) else value
            for name, value in record.items()
            if name != "attempts"
        }
    return {"the run": outcome["succeeded"], **tasks}


def differences(cluster: Cluster, program: Json) -> Iterator[str]:
    spec = yaml.safe_load(program["ir"])
    # A name of its own gives the program an empty cache.
    spec["pipelineInfo"]["name"] = f"generated-{program['seed']}-{uuid.uuid4().hex[:6]}"
    for uri, content in program["objects"].items():
        cluster.put(uri, content)
    for number, run in enumerate(program["runs"], 1):
        outcome, pods = cluster.run(spec, run["parameters"])
        print(f"seed {program['seed']}, run {number}: {pods} pods, {run['pods']} in the model")
        real = comparable(outcome, spec)
        for source in "expected", "modeled":
            other = comparable(run[source], spec)
            for key in sorted(real.keys() | other.keys()):
                if real.get(key) != other.get(key):
                    yield f"run {number}, {key}: {source} {other.get(key)}, got {real.get(key)}"


def draw_programs(flags: argparse.Namespace) -> list[Json]:
    """Takes small programs in the order of their seeds, from a random start."""
    programs: list[Json] = []
    seed = flags.first
    while len(programs) < flags.count:
        with tempfile.TemporaryDirectory() as scratch:
            command = [flags.differential, "--model", "--record", flags.folder]
            command += ["--scratch", scratch, "--first", str(seed), "--count", "20"]
            output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        drawn = map(json.loads, output.splitlines())
        programs += [
            it for it in drawn if flags.min_pods <= it["runs"][0]["pods"] <= flags.max_pods
        ]
        seed += 20
    return programs[: flags.count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("differential", help="the program //tests/differential")
    parser.add_argument("--host", required=True, help="the URL of the API server")
    parser.add_argument("--metadata", required=True, help="HOST:PORT of ML Metadata")
    parser.add_argument("--folder", required=True, help="minio://BUCKET/PATH/ for the inputs")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--first", type=int, default=random.randrange(10**6))
    parser.add_argument("--min-pods", type=int, default=0)
    parser.add_argument("--max-pods", type=int, default=40)
    parser.add_argument("--jobs", type=int, default=2)
    flags = parser.parse_args()
    cluster = Cluster(flags.host, flags.metadata)

    def agrees(program: Json) -> bool:
        try:
            lines = list(differences(cluster, program))
        except urllib.error.HTTPError as refusal:
            lines = [refusal.read().decode()]
        print(f"seed {program['seed']}:", *lines or ["agrees"], sep="\n  ", flush=True)
        return not lines

    with ThreadPoolExecutor(flags.jobs) as pool:
        agreed = sum(pool.map(agrees, draw_programs(flags)))
    print(f"{agreed} of {flags.count} agree")
    sys.exit(agreed != flags.count)


if __name__ == "__main__":
    main()

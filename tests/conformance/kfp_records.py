"""What a cluster keeps of a run beside the REST API: Argo's workflow, logs, metadata and objects.

The answers have the shapes of Kubeflow Pipelines 2.17 and Argo 4.0. kfp_server.py serves them:

    records = kfp_server.records
    records.node(run_id, "train", "Failed")
    records.pod(run_id, "train(0).executor", "Failed", log="out of cheese")
"""

import base64
import gzip
import io
import json
import re
import tarfile
import urllib.parse
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf import json_format, struct_pb2
from kfp_api import Api, Object

SERVICE = "/ml_metadata.MetadataStoreService/"
STATES = {"RUNNING": 2, "COMPLETE": 3, "FAILED": 4, "CACHED": 5, "CANCELED": 6}


@dataclass
class Answer:
    body: bytes
    content_type: str = "application/json"
    status: int = 200


def _varint(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + _varint(rest) if rest else bytes([low])


def _field(number: int, value: int | str | bytes) -> bytes:
    """One field of a protocol buffer."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _fields(data: bytes) -> dict[int, list[Any]]:
    stream = io.BytesIO(data)

    def varint() -> int:
        byte = stream.read(1)[0]
        return byte & 0x7F | (varint() << 7 if byte & 0x80 else 0)

    found: dict[int, list[Any]] = defaultdict(list)
    while stream.tell() < len(data):
        tag, value = varint(), varint()
        found[tag >> 3].append(stream.read(value) if tag & 7 else value)
    return found


def _property(name: str, value: int | str | Object) -> bytes:
    if isinstance(value, dict):
        encoded = _field(4, json_format.ParseDict(value, struct_pb2.Struct()).SerializeToString())
    else:
        encoded = _field(1 if isinstance(value, int) else 3, value)
    return _field(5, _field(1, name) + _field(2, encoded))


def _frame(kind: int, data: bytes) -> bytes:
    return bytes([kind]) + len(data).to_bytes(4, "big") + data


def launcher_log(own: str, cause: str = "") -> str:
    """A pod's log: the command's own text between the lines of the launcher."""

    def line(severity: str, text: str) -> str:
        return f"{severity}0102 07:47:13.688454      14 main.go:59] {text}\n"

    end = line("F", f"failed to execute component: {cause}") if cause else ""
    return line("I", "Setting log level to: '1'") + own + line("I", "publish success.") + end


class Records:
    """A run that has no node is unknown here, as on a server without the older API."""

    def __init__(self, api: Api) -> None:
        # The UI serves metadata and artifacts. The API server alone has a route for live logs.
        self.is_ui = True
        self.compresses_nodes = False
        # By "bucket/key". The names under a folder go into its archive as they are.
        self.objects: dict[str, bytes] = {}

        self._api = api
        self._nodes: dict[str, Object] = defaultdict(dict)
        self._logs: dict[str, str] = {}
        self._executions: list[bytes] = []
        self._outputs: list[tuple[int, str, str]] = []

    def node(self, run_id: str, name: str, phase: str, kind: str = "Retry", **more: object) -> str:
        """Adds or changes the node with this name under the root, and returns its pod's name."""
        name = f"wf(0).root(0).{name}"
        nodes = self._nodes[run_id]
        key = next((key for key in nodes if nodes[key]["name"] == name), f"wf-{len(nodes)}")
        has_ended = phase not in ("Pending", "Running")
        nodes[key] = {
            "id": key,
            "name": name,
            "type": kind,
            "phase": phase,
            "templateName": "system-container-impl",
            "startedAt": "2026-01-02T03:04:05Z",
            "finishedAt": "2026-01-02T03:04:12Z" if has_ended else None,
        } | more
        return key.replace("-", "-system-container-impl-")

    def pod(self, run_id: str, name: str, phase: str, log: str = "", message: str = "") -> None:
        """Adds a pod and the node that would retry it. Argo archives its log when it ends."""
        has_ended = phase not in ("Pending", "Running")
        message = message or ("main: Error (exit code 1)" if phase == "Failed" else "")
        outputs = {"artifacts": [{"name": "main-logs"}]} if has_ended else {}
        self.node(run_id, name, phase if has_ended else "Running")
        pod = self.node(run_id, name + "(0)", phase, "Pod", message=message, outputs=outputs)
        if log:
            self._logs[pod] = log

    def execution(
        self,
        parent: int,
        task: str,
        state: str = "RUNNING",
        artifacts: Mapping[str, str] | None = None,
        **properties: int | Object,
    ) -> int:
        """Adds a record to ML Metadata, and returns its ID. `artifacts` has the outputs' URIs."""
        number = len(self._executions) + 1
        known: dict[str, int | str | Object] = {"task_name": task, **properties}
        if parent:
            known["parent_dag_id"] = parent
        encoded = b"".join(_property(name, value) for name, value in known.items())
        self._executions.append(_field(1, number) + _field(3, STATES[state]) + encoded)
        self._outputs += [(number, name, uri) for name, uri in (artifacts or {}).items()]
        return number

    def answer(self, path: str, query: Mapping[str, str], body: bytes) -> Answer | None:
        """`path` follows the host's prefix, or else /apis/v2beta1/."""
        if (found := re.fullmatch("/apis/v1beta1/runs/(.+)", path)) and found[1] in self._nodes:
            return self._run(found[1])
        if found := re.fullmatch("runs/.+/nodes/(.+)/artifacts/main-logs:read", path):
            if found[1] not in self._logs:
                return Answer(b'{"error_message": "artifact not found"}', status=404)
            data = base64.b64encode(self._logs[found[1]].encode()).decode()
            return Answer(json.dumps({"data": data}).encode())
        if not self.is_ui:
            found = re.fullmatch("/apis/v1alpha1/runs/.+/nodes/(.+)/log", path)
            missing = '{"error_message":"the pod is gone"}'
            return (
                Answer(self._logs.get(found[1], missing).encode(), "text/plain") if found else None
            )
        if path == "/k8s/pod/logs" and query["podname"] in self._logs:
            return Answer(self._logs[query["podname"]].encode(), "text/plain")
        if path.startswith(SERVICE):
            message = self._metadata(path.removeprefix(SERVICE), _fields(body[5:]))
            frames = _frame(0, message) + _frame(0x80, b"grpc-status:0\r\n")
            return Answer(frames, "application/grpc-web+proto")
        if found := re.fullmatch("/artifacts/minio/(.+)", path):
            return self._artifact(urllib.parse.unquote(found[1]))
        return None

    def _run(self, run_id: str) -> Answer:
        version = self._api.runs[run_id]["pipeline_version_reference"]["pipeline_version_id"]
        spec = self._api.versions[version]["pipeline_spec"]
        status: Object = {"nodes": self._nodes[run_id]}
        if self.compresses_nodes:
            packed = gzip.compress(json.dumps(status["nodes"]).encode())
            status = {"compressedNodes": base64.b64encode(packed).decode()}
        workflow = {"metadata": {"name": "wf", "namespace": "kubeflow"}, "status": status}
        ir = json.dumps(spec.get("pipeline_spec", spec))
        run = {
            "run": {"id": run_id, "pipeline_spec": {"pipeline_manifest": ir}},
            "pipeline_runtime": {"workflow_manifest": json.dumps(workflow)},
        }
        return Answer(json.dumps(run).encode())

    def _metadata(self, method: str, request: dict[int, list[Any]]) -> bytes:
        if method == "GetContextByTypeAndName":
            return _field(1, _field(1, 1)) if self._executions else b""
        if method == "GetExecutionsByContext":
            # Pages of three make a short run need several.
            start = int((_fields(request[2][0])[3] or [0])[0])
            page = b"".join(_field(1, each) for each in self._executions[start : start + 3])
            return page + (_field(2, str(start + 3)) if start + 3 < len(self._executions) else b"")
        found = []
        for number, (execution, name, uri) in enumerate(self._outputs, 1):
            if method == "GetArtifactsByID" and number in request[1]:
                found.append(_field(1, number) + _field(3, uri))
            if method == "GetEventsByExecutionIDs" and execution in request[1]:
                path = _field(3, _field(1, _field(2, name)))
                found.append(_field(1, number) + _field(2, execution) + path + _field(4, 4))
        return b"".join(_field(1, each) for each in found)

    def _artifact(self, place: str) -> Answer:
        if place in self.objects:
            return Answer(self.objects[place], "")
        inside = {key: data for key, data in self.objects.items() if key.startswith(place + "/")}
        if not inside:
            return Answer(f"No objects found at {place}".encode(), "text/plain", 404)
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for key, data in inside.items():
                entry = tarfile.TarInfo(key.removeprefix(place + "/"))
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        return Answer(packed.getvalue(), "application/gzip")

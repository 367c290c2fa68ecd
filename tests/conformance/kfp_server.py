"""Kubeflow's REST API on loopback, with a record of requests and with faults to order.

    def test_lost_answer(kfp_server):  # Or start_kfp_server(multi_user=True, tls=True, ...).
        kfp_server.inject(Drop(after_effect=True), "POST", "runs")
        ...  # Point a client at kfp_server.url.
        assert len(kfp_server.api.runs) == 1
        assert kfp_server.sent("POST", "runs")[0].json["display_name"] == "train"

`api` (kfp_api.py) has the objects, small and empty pages, and the script that runs follow.
`records` (kfp_records.py) has what the UI and the older API serve: tasks, logs and outputs.
To let a token expire, change `tokens`, at once or with a `Call`.
"""

import contextlib
import email.message
import email.parser
import email.policy
import http.server
import json
import re
import socket
import ssl
import subprocess
import threading
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kfp_api import (
    EXISTS,
    HTTP_STATUS,
    INTERNAL,
    UNAUTHENTICATED,
    Api,
    ApiError,
    SpecReader,
    Upload,
)
from kfp_records import Records


@dataclass
class Request:
    method: str
    path: str  # What follows /apis/v2beta1/, still escaped. Any other path is whole.
    query: dict[str, str]
    headers: email.message.Message
    body: bytes
    upload: Upload | None

    @property
    def json(self) -> Any:  # noqa: ANN401
        return json.loads(self.body)


@dataclass(kw_only=True)
class Fault:
    # Whether the server first does what was asked.
    after_effect: bool = False


@dataclass
class Reply(Fault):
    status: int
    body: bytes = b""
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


class Drop(Fault):
    """Closes the connection without a word."""


class Hang(Fault):
    """Says nothing until the server stops."""


class Truncate(Fault):
    """Does what was asked, and closes the connection halfway through the answer."""


@dataclass
class Call(Fault):
    """Calls the function, before or after the effect, and answers as usual."""

    function: Callable[[], object]


def error(code: int, message: str, after_effect: bool = False) -> Reply:
    """The API's own kind of error. `code` is gRPC's: 6 gives HTTP 409, and 13 gives 500."""
    body = json.dumps({"code": code, "message": message, "details": []}).encode()
    return Reply(HTTP_STATUS[code], body, after_effect=after_effect)


def html_page(status: int = 502, after_effect: bool = False) -> Reply:
    """What a gateway sends. With status 200 it stands for a page to sign in on."""
    body = f"<html><head><title>{status} Gateway</title></head><body>\n<h1>Sorry</h1></body></html>"
    return Reply(status, body.encode(), "text/html", after_effect=after_effect)


def redirect(location: str, status: int = 307) -> Reply:
    return Reply(status, headers={"Location": location})


@dataclass
class _Order:
    fault: Fault
    method: str
    path: str
    skip: int
    times: int


def _upload_in(content_type: str, body: bytes) -> Upload | None:
    if not content_type.startswith("multipart/form-data"):
        return None
    form = email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(
        f"Content-Type: {content_type}\r\n\r\n".encode() + body
    )
    for part in form.walk():
        if part.get_param("name", header="content-disposition") == "uploadfile":
            filename, content = part.get_filename(), part.get_payload(decode=True)
            if filename and isinstance(content, bytes):
                return Upload(filename, content)
    return None


def _make_certificate(folder: Path) -> tuple[Path, Path]:
    """A certificate for 127.0.0.1 that signs itself, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        " -subj /CN=kfp-test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*command.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    return certificate, key


class KfpServer:
    """Serves from the moment that it is made until close()."""

    def __init__(
        self,
        reader: SpecReader,
        multi_user: bool = False,
        tokens: set[str] | None = None,
        prefix: str = "",
        tls_folder: Path | None = None,
    ) -> None:
        self.api = Api(reader, multi_user)
        self.records = Records(self.api)
        # The bearer tokens that are good now. With None, nobody is asked for one.
        self.tokens = tokens
        self.requests: list[Request] = []
        # With TLS, the certificate to trust.
        self.ca_file: Path | None = None

        self._prefix = prefix
        self._root = f"{prefix}/apis/v2beta1/"
        self._orders: list[_Order] = []
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._tls: ssl.SSLContext | None = None
        if tls_folder:
            self.ca_file, key = _make_certificate(tls_folder)
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(self.ca_file, key)

        self._http = http.server.ThreadingHTTPServer(("127.0.0.1", 0), self._converse)
        self.url = f"http{'s' if self._tls else ''}://127.0.0.1:{self._http.server_port}{prefix}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def inject(
        self, fault: Fault, method: str = ".*", path: str = ".*", times: int = 1, skip: int = 0
    ) -> None:
        """Of the requests that match both expressions in full, lets `skip` by and hits `times`.

        A request counts only for the oldest order that it matches and that is not used up.
        """
        with self._lock:
            self._orders.append(_Order(fault, method, path, skip, times))

    def sent(self, method: str = ".*", path: str = ".*") -> list[Request]:
        """The requests so far that match both expressions in full."""
        return [
            request
            for request in self.requests
            if re.fullmatch(method, request.method) and re.fullmatch(path, request.path)
        ]

    def _converse(self, connection: socket.socket, address: Any, server: Any) -> Any:  # noqa: ANN401
        # Clients hang up, and refuse the certificate.
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            if self._tls:
                connection = self._tls.wrap_socket(connection, server_side=True)
            with connection:
                _Handler(self._serve, connection, address, server)

    def _fault_for(self, request: Request) -> Fault | None:
        for order in self._orders:
            if (
                order.times
                and re.fullmatch(order.method, request.method)
                and re.fullmatch(order.path, request.path)
            ):
                if order.skip:
                    order.skip -= 1
                    return None
                order.times -= 1
                return order.fault
        return None

    def _answer(self, request: Request) -> Reply:
        path = request.path.removeprefix(self._prefix)
        if recorded := self.records.answer(path, request.query, request.body):
            return Reply(recorded.status, recorded.body, recorded.content_type)
        if request.path.startswith("/"):
            return Reply(404, b"404 page not found\n", "text/plain")
        try:
            bearers = [f"Bearer {token}" for token in self.tokens or ()]
            is_open = self.tokens is None or request.path == "healthz"
            if not is_open and request.headers["Authorization"] not in bearers:
                raise ApiError(UNAUTHENTICATED, "Unauthenticated: the token is missing or expired")
            result = self.api.call(
                request.method, request.path, request.query, request.body, request.upload
            )
            return Reply(200, json.dumps(result).encode())
        except ApiError as refusal:
            if not request.path.startswith("pipelines/upload"):
                return error(refusal.code, str(refusal))
            body = {"error_message": str(refusal), "error_details": str(refusal)}
            status = {EXISTS: 409, INTERNAL: 500}.get(refusal.code, 400)
            return Reply(status, json.dumps(body).encode())

    def _serve(self, handler: "_Handler") -> None:
        url = urllib.parse.urlsplit(handler.path)
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        request = Request(
            handler.command,
            url.path.removeprefix(self._root),
            dict(urllib.parse.parse_qsl(url.query)),
            handler.headers,
            body,
            _upload_in(handler.headers.get("Content-Type", ""), body),
        )
        with self._lock:
            if self._closed.is_set():
                return handler.hang_up()
            self.requests.append(request)
            fault = self._fault_for(request)
            answer = self._answer(request) if fault and fault.after_effect else None
            if isinstance(fault, Call):
                fault.function()
            if not isinstance(fault, Reply | Drop | Hang):
                answer = answer or self._answer(request)

        if isinstance(fault, Hang):
            self._closed.wait()
        if isinstance(fault, Reply):
            return handler.reply(fault)
        if answer is None or isinstance(fault, Drop | Hang):
            return handler.hang_up()
        return handler.reply(answer, truncate=isinstance(fault, Truncate))


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, serve: Callable[["_Handler"], None], *arguments: Any) -> None:  # noqa: ANN401
        self.do_GET = self.do_POST = self.do_DELETE = lambda: serve(self)
        super().__init__(*arguments)

    def log_message(self, *_: object) -> None:
        pass

    def hang_up(self) -> None:
        self.close_connection = True

    def reply(self, reply: Reply, truncate: bool = False) -> None:
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body))}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if truncate else reply.body)
        if truncate:
            self.hang_up()

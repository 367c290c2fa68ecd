"""A real TensorBoard on loopback, and what it serves."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# TensorBoard has two readers, and they disagree in places. The values are for --load_fast.
READERS = {"python": "false", "rust": "true"}

Curves = dict[tuple[str, str], list[tuple[int, float | str]]]


def poll(read: Callable[[], T], ready: Callable[[T], object]) -> T:
    """Returns the first value that is ready or, after two minutes, the last one."""
    deadline = time.monotonic() + 120
    while not ready(value := read()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return value


class TensorBoard:
    def __init__(self, url: str) -> None:
        self._url = url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, route: str, **query: str) -> Any:  # noqa: ANN401
        url = f"{self._url}/data/plugin/{route}?{urllib.parse.urlencode(query)}"
        with self._opener.open(url, timeout=60) as response:
            return json.load(response)

    def download(self, route: str, query: str) -> tuple[str, bytes]:
        """The media type and the content."""
        with self._opener.open(f"{self._url}/data/plugin/{route}?{query}", timeout=60) as response:
            return response.headers.get_content_type(), response.read()

    def post(self, route: str, body: object) -> Any:  # noqa: ANN401
        request = urllib.request.Request(
            f"{self._url}/data/plugin/{route}",
            json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        with self._opener.open(request, timeout=60) as response:
            return json.load(response)

    def curves(self) -> Curves:
        """The steps and values loaded so far, by run and tag."""
        return {
            (run, tag): [
                (step, value) for _, step, value in self.get("scalars/scalars", run=run, tag=tag)
            ]
            for run, tags in self.get("scalars/tags").items()
            for tag in tags
        }


@contextlib.contextmanager
def serve(logdir: Path | str, reader: str, reload_interval: int = 1) -> Iterator[TensorBoard]:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        command = [
            str(Path(sys.executable).with_name("tensorboard")),
            f"--logdir={logdir}",
            "--host=127.0.0.1",
            "--port=0",
            f"--load_fast={READERS[reader]}",
            f"--reload_interval={reload_interval}",
            "--samples_per_plugin=scalars=100000",
        ]
        with log.open("w") as output:
            server = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            url = poll(
                lambda: re.search(r"(http://127\.0\.0\.1:\d+)/", log.read_text()),
                lambda found: found or server.poll() is not None,
            )
            assert url, f"TensorBoard did not start:\n{log.read_text()}"
            yield TensorBoard(url[1])
        finally:
            server.terminate()
            server.wait()

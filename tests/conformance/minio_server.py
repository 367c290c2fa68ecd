"""A real MinIO on loopback, from conda-forge."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

PACKAGE = "minio-server=2025.01.20.14.49.07"
USER = "tester"
PASSWORD = "open-sesame"


def program() -> Path:
    """Returns the server's program, which is installed beside the toolchain at first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "penstock")
    prefix = cache / PACKAGE.replace("=", "-")
    if not (prefix / ".complete").exists():
        installer = next(filter(shutil.which, ["micromamba", "mamba"]), "conda")
        source = ["--override-channels", "--channel=conda-forge", PACKAGE]
        subprocess.run([installer, "create", "-qy", "--prefix", prefix, *source], check=True)
        (prefix / ".complete").touch()
    return prefix / "bin/minio"


class Minio:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        self.url = f"http://127.0.0.1:{address[1]}"
        self._process = subprocess.Popen(
            [program(), "server", "--quiet", f"--address=127.0.0.1:{address[1]}", folder / "data"],
            env={
                "HOME": str(folder),
                "MINIO_ROOT_USER": USER,
                "MINIO_ROOT_PASSWORD": PASSWORD,
                "MINIO_BROWSER": "off",
                "MINIO_UPDATE": "off",
            },
        )
        while self._process.poll() is None:
            with contextlib.suppress(ConnectionRefusedError), socket.create_connection(address):
                return
            time.sleep(0.05)
        raise RuntimeError("MinIO did not start")

    @contextlib.contextmanager
    def stalled(self) -> Iterator[None]:
        """The kernel still accepts connections, and the server serves them afterwards."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

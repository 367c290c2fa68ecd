"""Fixtures for every conformance test: the public files, and programs built from this checkout."""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from container_engine import Podman
from kfp_api import SpecReader
from kfp_server import KfpServer
from projects import CHECKOUT, output

# No test pulls an image. Those of containers name their engine.
os.environ["PENSTOCK_ENGINE"] = "none"

# Nor does `submit` ask a registry, or find a login with which it would ask a cloud. A test that
# needs either names its own server.
os.environ["PENSTOCK_REGISTRIES"] = "none"
for name in list(os.environ):
    if name.startswith(("AWS_", "MINIO_", "GOOGLE_", "CLOUDSDK_", "STORAGE_EMULATOR_")):
        del os.environ[name]
for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG"):
    os.environ[name] = os.devnull


@pytest.fixture(scope="session")
def shared():
    """The folder of public components, pipelines and tables."""
    folder = Path(os.environ.get("PENSTOCK_SHARED", CHECKOUT.parent / "shared")).resolve()
    if not folder.is_dir():
        pytest.fail(f"{folder} is missing; set PENSTOCK_SHARED to the folder of public files")
    return folder


@pytest.fixture(scope="session")
def built():
    """built("//pkg:program", ...) builds the targets and returns the path of the first."""

    @functools.cache
    def build(*labels):
        result = subprocess.run(
            [CHECKOUT / "tools/bazel", "build", "--show_result=0", *labels],
            cwd=CHECKOUT,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            pytest.fail(f"cannot build {' '.join(labels)}:\n{result.stderr}", pytrace=False)
        package, _, name = labels[0].removeprefix("//").partition(":")
        return (CHECKOUT / "bazel-bin").resolve() / package / (name or Path(package).name)

    return build


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The release archive, unpacked and then moved to a path with a space."""
    folder = tmp_path_factory.mktemp("release")
    archive = output(CHECKOUT / "tools/release", folder)
    output("tar", "-xf", archive, cwd=folder)
    os.remove(archive)
    (unpacked,) = folder.iterdir()
    yield unpacked.rename(folder / "moved here")
    shutil.rmtree(folder)


@pytest.fixture
def run(tmp_path):
    """run(program, *arguments, **options) runs it in tmp_path and returns the completed process.

    Output is captured as text, the exit status is not checked, and options go to subprocess.run.
    """

    def run_program(*command, **options):
        defaults = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 300}
        return subprocess.run([str(word) for word in command], **(defaults | options))

    return run_program


@pytest.fixture
def penstock(built, run):
    """penstock(*arguments, **options) is `run` with the penstock program."""
    return functools.partial(run, built("//tools:penstock"))


@pytest.fixture(scope="session")
def podman():
    """A Podman of the tests' own, which has one image. Pass env=podman.env to a run."""
    # Podman refuses a long path, such as pytest's folders have.
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:
        engine = Podman(Path(folder))
        engine.make_image()
        yield engine
        engine("rm", "--all", "--force", "--time=0")


@pytest.fixture
def compiled(tmp_path):
    """compiled(pipeline) compiles it with the Python SDK and returns the path of the IR."""
    from kfp import compiler  # Slow to load, and most tests do without.

    def compile_pipeline(pipeline):
        path = tmp_path / f"{pipeline.name}.yaml"
        compiler.Compiler().compile(pipeline, str(path))
        return path

    return compile_pipeline


@pytest.fixture
def start_kfp_server(tmp_path_factory):
    """start_kfp_server(multi_user=, tokens=, prefix=, tls=) returns a KfpServer for this test."""
    import yaml
    from google.protobuf import json_format
    from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineSpec

    reader = SpecReader(
        yaml_documents=lambda text: list(yaml.load_all(text, yaml.CSafeLoader)),
        check_pipeline_spec=lambda spec: json_format.ParseDict(spec, PipelineSpec()),
    )
    with contextlib.ExitStack() as servers:

        def start(tls=False, **options):
            folder = tmp_path_factory.mktemp("tls") if tls else None
            server = KfpServer(reader, tls_folder=folder, **options)
            return servers.enter_context(contextlib.closing(server))

        yield start


@pytest.fixture
def kfp_server(start_kfp_server):
    """A single-user KfpServer that asks for no token."""
    return start_kfp_server()

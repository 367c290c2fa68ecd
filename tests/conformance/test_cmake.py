"""The release archive, and projects that CMake builds on it with the system's compiler."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).resolve().parents[2]
# What a machine with no conda environment has.
BARE = {"PATH": "/usr/bin:/bin", "PENSTOCK_ENGINE": "none"}


def output(*command, **options):
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=3000, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def loaded(program):
    """The paths of the shared libraries that a program loads."""
    lines = output("ldd", program, env=BARE).splitlines()
    return [line.split("=>")[1].split("(")[0].strip() for line in lines if "=>" in line]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = Path(output(CHECKOUT / "tools/release", folder))
    output("tar", "-xf", archive, cwd=folder)
    archive.unlink()
    (unpacked,) = folder.iterdir()
    yield unpacked.rename(folder / "moved here")
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def cmake_build(release, tmp_path_factory):
    """Built with the system's compiler."""
    project = tmp_path_factory.mktemp("cmake") / "project"
    output(release / "bin/penstock", "init", project, "--from", CHECKOUT, env=BARE)
    shutil.copytree(Path(__file__).with_name("cmake_project"), project, dirs_exist_ok=True)
    cmake = Path(output(CHECKOUT / "tools/environment")) / "bin/cmake"
    output(cmake, "-B", "build", f"-DCMAKE_PREFIX_PATH={release}", cwd=project, env=BARE)
    output(cmake, "--build", "build", "--parallel", os.cpu_count(), cwd=project, env=BARE)
    return project / "build"


def test_the_archive_needs_no_environment(release, tmp_path):
    programs = sorted((release / "bin").iterdir())
    assert len(programs) == 4
    for program in programs:
        for library in loaded(program):
            assert library.startswith((str(release), "/lib", "/usr/lib")), library
    spec = CHECKOUT / "tools/cli/verbs/init/project/announce.yaml"
    flags = ["--on-host", "--param", "count=3"]
    output(release / "bin/penstock", "run", spec, *flags, cwd=tmp_path, env=BARE)
    logs = output(release / "bin/penstock", "runs", "logs", "last", cwd=tmp_path, env=BARE)
    assert "Words: 3" in logs
    assert "libarrow-" in (release / "share/doc/penstock/packages.txt").read_text()


def test_cmake_builds_a_pipeline_and_its_test(cmake_build, tmp_path, kfp_server):
    here = {"cwd": tmp_path, "env": BARE}
    run = json.loads(output(cmake_build / "pipeline", "run", "--json", **here))
    assert (run["state"], run["outputs"]) == ("SUCCEEDED", {"words": 4})
    ir = output(cmake_build / "pipeline", "compile", **here)
    assert "/penstock/bin/count_words" in ir
    assert str(cmake_build) not in ir
    assert "PASSED  ] 2 tests" in output(cmake_build / "pipeline_test", **here)
    flags = ["--host", kfp_server.url, "--image", "registry.example/words:1", "--json"]
    assert json.loads(output(cmake_build / "pipeline", "submit", *flags, **here))["run"]


def test_cmake_checks_the_keys_of_a_dict(cmake_build):
    assert "has no key 'rat'" in output(cmake_build / "missing_key", env=BARE)


def test_a_service_serves_a_row_and_logs_it_with_few_libraries(release, cmake_build, tmp_path):
    here = {"cwd": tmp_path, "env": BARE}
    (tmp_path / "x.csv").write_text("x\n10\n30\n")
    output(cmake_build / "fit", "x.csv", "fitted", **here)
    output(cmake_build / "service", "fitted", "logs", **here)
    row = output(release / "bin/penstock", "events", "logs", **here).splitlines()[1].split(",")
    assert (row[1], row[2], row[4]) == ("scaled", "7", "0.25")
    output(release / "bin/penstock", "transform", "fitted", "x.csv", "-o", "y.parquet", **here)

    libraries = " ".join(Path(path).name for path in loaded(cmake_build / "service"))
    assert "libabsl_status" in libraries
    for unwanted in ("arrow", "parquet", "protobuf", "sqlite", "yaml", "curl"):
        assert unwanted not in libraries
    symbols = output("nm", "--demangle", cmake_build / "service")
    assert "penstock::analysis::Row::Run" in symbols
    for unwanted in ("penstock::ir::", "penstock::runner::", "penstock::Compile"):
        assert unwanted not in symbols

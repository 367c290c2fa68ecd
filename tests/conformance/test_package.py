"""The conda package, installed from a local channel, and the projects that its `init` writes."""

import functools
import json
import os
import shutil
from pathlib import Path

import pytest
from projects import BARE, CHECKOUT, loaded, output

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    channel = Path(output(CHECKOUT / "tools/package", folder / "channel"))
    installer = next(filter(shutil.which, ["micromamba", "mamba", "conda"]))
    channels = ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"]
    output(installer, "create", "--yes", "--prefix", folder / "env", *channels, "penstock")
    yield folder / "env"
    # Bazel has left folders there that cannot be written.
    output("chmod", "-R", "u+w", folder / "env/share/bazel")
    shutil.rmtree(folder)


@pytest.fixture
def user(prefix, tmp_path):
    """user(*command) runs it in an empty folder, with only the package and the system on PATH."""
    (prefix / "share/bazel").mkdir(exist_ok=True)
    (tmp_path / "project").mkdir()
    env = BARE | {"PATH": f"{prefix}/bin:{BARE['PATH']}", "HOME": str(tmp_path), "USER": "user"}
    return functools.partial(output, cwd=tmp_path / "project", env=env)


@pytest.fixture
def bazel(user):
    user("penstock", "init", ".")
    yield functools.partial(user, "tools/bazel")
    user("tools/bazel", "clean", "--expunge")


def test_the_programs_load_only_the_environment_and_the_system(prefix):
    programs = [prefix / "bin/penstock", *(prefix / "libexec/penstock").iterdir()]
    for program in programs:
        for library in loaded(program):
            assert library.startswith((str(prefix), "/lib", "/usr/lib")), library
    assert str(prefix) in next(path for path in loaded(programs[0]) if "absl_status" in path)


def test_a_cmake_project_builds_runs_and_passes_its_test(user):
    user("penstock", "init", ".", "--cmake")
    user("cmake", "-B", "build", "-G", "Ninja")
    user("cmake", "--build", "build", "--target", "all", "image")
    assert json.loads(user("build/pipeline", "run", "--json"))["outputs"] == {"words": 4}
    assert "100% tests passed" in user("ctest", "--test-dir", "build")
    assert "registry.example/team/words@sha256:" in user("build/image", "compile")


def test_a_bazel_project_compiles_only_its_own_code(bazel, tmp_path, kfp_server):
    assert json.loads(bazel("run", "//:pipeline", "--", "run", "--json"))["outputs"] == {"words": 4}
    assert "1 test passes" in bazel("test", "//...")
    assert "registry.example/team/words@sha256:" in bazel("run", "//:image", "--", "compile")
    # This verb starts a second program, which it must find among its runfiles.
    assert (
        json.loads(
            bazel("run", "//:pipeline", "--", "cluster", "list", "--host", kfp_server.url, "--json")
        )
        == []
    )

    objects = [
        name
        for _, _, names in os.walk(tmp_path / "project/bazel-bin/external")
        for name in names
        if name.endswith(".o")
    ]
    # These small files fit a program to the abseil of this environment.
    assert sorted(name.split(".")[0] for name in objects) == [
        "abseil_debug",
        "abseil_stubs",
        "first_call",
        "lazy_calls",
    ]


def test_a_bazel_project_can_keep_its_assertions(bazel, tmp_path, run):
    project = tmp_path / "project"
    shutil.copy(Path(__file__).with_name("cmake_project") / "asserts.cc", project)
    (project / "BUILD").write_text(
        'cc_binary(name = "asserts", srcs = ["asserts.cc"], deps = ["@abseil-cpp//absl/status"])'
    )
    bazel("build", "--compilation_mode=dbg", "//:asserts")
    assert "Assertion" in run(project / "bazel-bin/asserts").stderr


def test_a_bazel_project_runs_the_quickstart_of_the_package(bazel):
    run = bazel("run", "@penstock//examples/quickstart", "--", "run", "--json")
    assert json.loads(run)["state"] == "SUCCEEDED"

"""Penstock in other people's projects, outside the checkout, built by Bazel.

Those marked `cold` build Penstock again as a dependency, from the checkout's last commit.
"""

import json
import os
import shutil
import subprocess
import tarfile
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


def test_init_pins_the_head_of_a_relative_path(penstock, tmp_path):
    odd = tmp_path / 'a "b" \\ $(c) {{commit}}'
    output("git", "init", "--quiet", odd)
    result = penstock("init", "project", "--from", odd.name)
    assert (result.returncode, "Git finds no commit at" in result.stderr) == (1, True)
    assert not (tmp_path / "project").exists()

    (odd / "tools").mkdir()
    (odd / "tools/bazel").write_text('#!/bin/sh\necho "started with $*"\n')
    (odd / "tools/bazel").chmod(0o755)
    output("git", "add", ".", cwd=odd)
    output("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-mA", cwd=odd)
    assert penstock("init", "project", "--from", odd.name).returncode == 0

    declared = {}
    rules = {"load": print, "penstock_repositories": print, "git_repository": declared.update}
    exec((tmp_path / "project/WORKSPACE").read_text(), rules)
    commit = output("git", "rev-parse", "HEAD", cwd=odd)
    assert declared == {"name": "penstock", "commit": commit, "remote": str(odd)}
    cache = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert output(tmp_path / "project/tools/bazel", "info", env=cache) == "started with info"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from", CHECKOUT], "BUILD exists, and init replaces nothing"),
        (["--from", CHECKOUT, "--commit", "main"], "40 digits"),
        (["--from", "a\nb"], "needs a Git URL"),
    ],
)
def test_init_refuses_and_writes_nothing(penstock, tmp_path, flags, cause):
    (tmp_path / ("BUILD" if "BUILD" in cause else "notes")).write_text("mine")
    result = penstock("init", ".", *flags)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.fixture
def project(penstock, tmp_path):
    folder = tmp_path / "project"
    assert penstock("init", folder, "--from", CHECKOUT.as_uri()).returncode == 0
    yield folder
    output("tools/bazel", "clean", "--expunge", cwd=folder)


@pytest.mark.cold
def test_a_new_project_builds_runs_and_passes_its_test(project):
    run = output("tools/bazel", "run", "//:pipeline", "--", "run", "--json", cwd=project)
    assert json.loads(run)["outputs"] == {"words": 4}
    assert "1 test passes" in output("tools/bazel", "test", "//...", cwd=project)


def debian_sources(folder):
    """The real rules_cc, Skylib, abseil and RE2, by the names of their repositories."""
    for name in ("parts", "lists/partial"):
        (folder / name).mkdir(parents=True)
    binary = Path("/etc/apt/sources.list.d/debian.sources").read_text()
    (folder / "parts/debian.sources").write_text(binary.replace("Types: deb", "Types: deb deb-src"))
    settings = {"Etc::SourceParts": folder / "parts", "State::Lists": folder / "lists"}
    apt = ["apt-get", *(f"-oDir::{key}={path}" for key, path in settings.items())]
    output(*apt, "update")
    output(*apt, "source", "--download-only", "abseil", cwd=folder)
    output(*apt, "download", "bazel-rules-cc", "bazel-skylib", "libre2-dev", cwd=folder)
    for package in folder.glob("*.deb"):
        output("dpkg", "--extract", package, folder)
    for source in folder.glob("*.orig.tar.*"):
        with tarfile.open(source) as archive:
            archive.extractall(folder, filter="data")
    # Debian's source of RE2 lacks its generated tables, so this is the built library.
    (folder / "usr/WORKSPACE").touch()
    (folder / "usr/BUILD").write_text("""
cc_library(name = "re2", srcs = glob(["lib/*/libre2.a"]), hdrs = glob(["include/re2/*.h"]),
    includes = ["include"], visibility = ["//visibility:public"])""")
    return {
        "rules_cc": folder / "usr/share/bazel/rules/cc",
        "bazel_skylib": folder / "usr/share/bazel/tools/skylib",
        "com_google_absl": next(folder.glob("abseil-*/")),
        "re2": folder / "usr",
    }


@pytest.mark.cold
def test_a_workspace_keeps_its_own_rules_and_abseil(project, built, tmp_path):
    own = debian_sources(tmp_path / "debian")
    workspace = (project / "WORKSPACE").read_text()
    mapping = 'name = "penstock",\n    repo_mapping = {"@abseil-cpp": "@com_google_absl"},'
    (project / "WORKSPACE").write_text(
        "".join(f'local_repository(name = "{name}", path = "{own[name]}")\n' for name in own)
        + workspace.replace('name = "penstock",', mapping)
    )
    shutil.copy(Path(__file__).with_name("cmake_project") / "service.cc", project)
    (project / "BUILD").write_text("""
load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "service", srcs = ["service.cc"], deps = [
    "@com_google_absl//absl/status",
    "@penstock//runtime/analysis:row",
    "@penstock//runtime/tensorboard:writer",
])""")
    output("tools/bazel", "build", "--compilation_mode=fastbuild", "//:service", cwd=project)

    service = project / "bazel-bin/service"
    assert "libabsl" not in " ".join(loaded(service))
    (tmp_path / "x.csv").write_text("x\n10\n30\n")
    output(built("//tests/conformance/cmake_project:fit"), "x.csv", "fitted", cwd=tmp_path)
    output(service, "fitted", "logs", cwd=tmp_path)
    assert b"scaled" in next((tmp_path / "logs").iterdir()).read_bytes()

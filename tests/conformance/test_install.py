"""Penstock's sources in other people's Bazel projects, as a module and in a WORKSPACE.

The projects take the checkout's last commit from its Git URL.
"""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from projects import CHECKOUT, loaded, output

pytestmark = pytest.mark.install

OWN_TOOLCHAIN = """
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
cc_library(name = "a", srcs = ["a.cc"])
filegroup(name = "none")
cc_toolchain_config(
    name = "config",
    tool_paths = {tool: "/own/" + tool
        for tool in "ar cpp gcc ld llvm-cov nm objcopy objdump strip".split(" ")},
    abi_libc_version = "own", abi_version = "own", compiler = "own", cpu = "own",
    host_system_name = "own", target_libc = "own", target_system_name = "own",
    toolchain_identifier = "own")
cc_toolchain(
    name = "own",
    toolchain_config = ":config",
    all_files = ":none", compiler_files = ":none", dwp_files = ":none", linker_files = ":none",
    objcopy_files = ":none", strip_files = ":none")
toolchain(
    name = "toolchain",
    toolchain = ":own",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
"""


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
    rules = dict.fromkeys(["bazel_dep", "use_extension", "use_repo"], lambda *_, **__: None)
    rules["git_override"] = declared.update
    exec((tmp_path / "project/MODULE.bazel").read_text(), rules)
    commit = output("git", "rev-parse", "HEAD", cwd=odd)
    assert declared == {"module_name": "penstock", "commit": commit, "remote": str(odd)}
    cache = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert output(tmp_path / "project/tools/bazel", "info", env=cache) == "started with info"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from", CHECKOUT], "BUILD exists, and init replaces nothing"),
        (["--from", CHECKOUT, "--commit", "main"], "40 digits"),
        (["--from", "a\nb"], "needs a Git URL"),
        (["--commit", "0" * 40], "--commit needs --from"),
        (["--cmake", "--from", CHECKOUT], "--from is for Bazel"),
        ([], "not from the conda package"),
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


def append(file, text):
    file.write_text(file.read_text() + text)


def add_own_module(project, name, files):
    """Gives the project a module that has these files, as it would have one from a registry."""
    for path, content in (files | {"MODULE.bazel": f'module(name = "{name}")'}).items():
        (project / name / path).parent.mkdir(parents=True, exist_ok=True)
        (project / name / path).write_text(content)
    module = project / "MODULE.bazel"
    module.write_text(module.read_text().replace(f'"{name}", ', "", 1))
    override = f'local_path_override(module_name = "{name}", path = "{name}")'
    append(module, f'bazel_dep(\n  name = "{name}",\n)\n{override}\n')


def use_workspace(project, before="", attributes=""):
    """Makes the project one of the WORKSPACE kind, as the manual describes it."""
    (project / "MODULE.bazel").unlink()
    bazelrc = project / ".bazelrc"
    bazelrc.write_text(bazelrc.read_text().replace("--config=offline", "--noenable_bzlmod"))
    (project / "WORKSPACE").write_text(f"""{before}
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
git_repository(
    name = "penstock",
    commit = "{output("git", "rev-parse", "HEAD", cwd=CHECKOUT)}",
    remote = "{CHECKOUT.as_uri()}",
    {attributes}
)
load("@penstock//third_party:repositories.bzl", "penstock_repositories")
penstock_repositories()
""")


def test_a_new_project_builds_runs_and_passes_its_test(project):
    assert not list(project.glob("WORKSPACE*"))
    run = output("tools/bazel", "run", "//:pipeline", "--", "run", "--json", cwd=project)
    assert json.loads(run)["outputs"] == {"words": 4}
    assert "1 test passes" in output("tools/bazel", "test", "//...", cwd=project)


def test_a_workspace_has_every_rule_and_library(project):
    use_workspace(project)
    needed = output("tools/bazel", "cquery", "deps(//:image + //:pipeline_test)", cwd=project)
    assert "@penstock//runtime/runner:runner" in needed


@pytest.mark.cold
def test_a_workspace_builds_with_the_systems_compiler_and_its_assertions_on(project):
    """This also shows that no source relies on a precompiled header, which only Clang gets."""
    use_workspace(project)
    append(
        project / ".bazelrc",
        "common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=0 --repo_env=CC=/usr/bin/gcc\n"
        "build --extra_toolchains=@local_config_cc_toolchains//:all --compilation_mode=fastbuild\n",
    )
    run = output("tools/bazel", "run", "//:pipeline", "--", "run", "--json", cwd=project)
    assert json.loads(run)["outputs"] == {"words": 4}
    assert "clang" not in output(
        "readelf", "--string-dump=.comment", project / "bazel-bin/pipeline"
    )


def test_a_module_keeps_its_own_libraries_and_toolchain(project, run):
    library = 'cc_library(name = "{}", visibility = ["//visibility:public"])\n'
    add_own_module(project, "abseil-cpp", {"absl/status/BUILD": library.format("status")})
    found = "labels(actual, labels(deps, @penstock//third_party:abseil_debug))"
    assert output("tools/bazel", "query", found, cwd=project) == "@abseil-cpp//absl/status:status"

    found = "labels(actual, labels(deps, @penstock//compiler/ir/proto))"
    refusal = run(project / "tools/bazel", "query", found, cwd=project)
    assert 'Add a bazel_dep on "protobuf"' in refusal.stderr
    add_own_module(project, "protobuf", {"BUILD": library.format("protobuf")})
    assert output("tools/bazel", "query", found, cwd=project) == "@protobuf//:protobuf"

    (project / "own").mkdir()
    (project / "own/a.cc").touch()
    (project / "own/BUILD").write_text(OWN_TOOLCHAIN)
    assert "bin/clang-22" in output("tools/bazel", "aquery", "//own:a", cwd=project)
    append(project / "MODULE.bazel", 'register_toolchains("//own:toolchain")\n')
    commands = output("tools/bazel", "aquery", "//own:a", cwd=project)
    assert ("/own/gcc" in commands, "bin/clang-22" in commands) == (True, False)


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
    use_workspace(
        project,
        "".join(f'local_repository(name = "{name}", path = "{own[name]}")\n' for name in own),
        'repo_mapping = {"@abseil-cpp": "@com_google_absl"},',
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

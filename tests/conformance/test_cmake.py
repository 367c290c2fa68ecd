"""The release archive, and projects that CMake builds on it with the system's compiler."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from container_engine import Podman
from projects import BARE, CHECKOUT, loaded, output
from pyarrow import parquet
from test_shipping import registry  # noqa: F401

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def environment():
    return Path(output(CHECKOUT / "tools/environment"))


@pytest.fixture(scope="module")
def cmake(environment):
    return lambda *arguments: output(environment / "bin/cmake", *arguments, env=BARE)


@pytest.fixture(scope="module")
def make(cmake):
    def build(folder, *targets):
        return cmake("--build", folder, "--parallel", os.cpu_count(), "--target", *targets)

    return build


@pytest.fixture(scope="module")
def project(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmake") / "my project"
    shutil.copytree(Path(__file__).with_name("cmake_project"), folder)
    for ending in ("cc", "yaml"):
        for file in (CHECKOUT / "tools/cli/verbs/init/project").glob(f"*.{ending}"):
            shutil.copy(file, folder)
    for tests in ("tests/conformance/analysis", "tests/conformance/image"):
        shutil.copytree(CHECKOUT / tests, folder / tests)
    for base in ("old", "recent"):
        output("tests/conformance/image/make_base.sh", base, f"{base}.tar", cwd=folder)

    manual = "".join(page.read_text() for page in (release / "share/doc").rglob("*.md"))
    headers = set(
        re.findall(r"penstock/(?:compiler|components|runtime|sdk|tools)/[\w/]+\.h", manual)
    )
    assert "penstock/sdk/pipeline.h" in headers
    headers |= {"arrow/api.h", "parquet/arrow/reader.h", "penstock/components/analysis/shards.h"}
    includes = "".join(f'#include "{header}"\n' for header in sorted(headers))
    (folder / "manual_headers.cc").write_text(includes)
    return folder


@pytest.fixture(scope="module")
def configure(release, project, cmake, environment):
    def in_folder(name, *flags):
        settings = {
            "CMAKE_PREFIX_PATH": release,
            "MORE_HEADERS": environment / "include",
            "PENSTOCK_PYTHON": sys.executable,
        }
        defines = [f"-D{key}={value}" for key, value in settings.items()]
        cmake("-S", project, "-B", project / name, "-Werror=dev", *defines, *flags)
        return project / name

    return in_folder


@pytest.fixture(scope="module")
def cmake_build(configure, make):
    """Has no build type, and uses Make. Tests build what else they need."""
    folder = configure("build")
    make(folder, "pipeline", "pipeline_test", "fit", "service", "missing_key")
    return folder


@pytest.fixture(scope="module")
def engine():
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:
        podman = Podman(Path(folder))
        podman.make_image("docker.io/library/busybox:1.37.0")
        yield podman
        podman("rm", "--all", "--force", "--time=0")


def run_json(*command, **options):
    return json.loads(output(*command, "--json", **{"env": BARE} | options))


def layers(archive):
    """The path of each layer in the archive."""
    with tarfile.open(archive) as tar:
        return json.load(tar.extractfile("manifest.json"))[0]["Layers"]


def test_the_archive_needs_no_environment(release, tmp_path):
    programs = sorted((release / "bin").iterdir())
    assert len(programs) == 4
    for program in [*programs, *(release / "libexec/penstock").iterdir()]:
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


def test_what_the_manual_names_compiles_and_links(cmake_build, make):
    built = make(cmake_build, "manual_headers", "whole_libraries")
    assert "Built target manual_headers" in built
    assert "Built target whole_client_view" in built


@pytest.mark.parametrize("build_type", ["", "Debug", "Release"])
def test_only_the_build_type_turns_assert_off(cmake_build, configure, make, build_type):
    folder = (
        configure(build_type, f"-DCMAKE_BUILD_TYPE={build_type}") if build_type else cmake_build
    )
    make(folder, "asserts")
    result = subprocess.run([folder / "asserts"], capture_output=True, text=True, cwd=folder)
    assert result.stdout == "1000 3 3000\n"
    if build_type == "Release":
        assert result.returncode == 0
    else:
        assert (result.returncode, "argc == 2" in result.stderr) == (-signal.SIGABRT, True)


def test_an_analysis_has_row_functions_and_shards(cmake_build, make, tmp_path):
    make(cmake_build, "apply_own_function")
    table = tmp_path / "bills.csv"
    table.write_text("bill_length_mm,bill_depth_mm\n3,4\n6,8\n")
    assert "bill" in output(cmake_build / "own_function_plan", env=BARE)
    flags = [f"--param=data={table}", f"--param=locations={json.dumps([str(table)])}"]
    outputs = run_json(cmake_build / "apply_own_function", "run", *flags, cwd=tmp_path)["outputs"]
    for path in (outputs["whole"], outputs["parts"][0]):
        assert parquet.read_table(path)["bill"].to_pylist() == [-1, 1]


def test_a_python_step_follows_its_sources(project, cmake_build, make, tmp_path):
    make(cmake_build, "sum")
    with_python = BARE | {"PATH": f"{Path(sys.executable).parent}:{BARE['PATH']}"}
    run = run_json(cmake_build / "sum", "run", cwd=tmp_path, env=with_python)
    assert run["outputs"] == {"sum": 5}
    (project / "settings.py").write_text('IMAGE = "python:3.13"\n')
    make(cmake_build, "add_generated")
    header = cmake_build / "add.generated/tests/conformance/cmake_project/add.h"
    assert "python:3.13" in header.read_text()


def test_bazel_compiles_a_python_step_too():
    python = f"--define=PENSTOCK_PYTHON={sys.executable}"
    command = ["run", python, "//tests/conformance/cmake_project:sum", "--", "compile"]
    assert "return a + b" in output(CHECKOUT / "tools/bazel", *command, cwd=CHECKOUT)


def test_the_image_script_runs_and_submits_the_current_code(
    project,
    cmake_build,
    make,
    engine,
    tmp_path,
    kfp_server,
    registry,  # noqa: F811
):
    assert not (cmake_build / "image.tar").exists()
    make(cmake_build, "image")
    libraries, programs = layers(cmake_build / "image.tar")
    packed = (cmake_build / "image.parts/libraries.tar.gz").stat().st_mtime_ns

    source = project / "count_words.cc"
    source.write_text(source.read_text().replace("count = 0", "count = 100"))
    ir = output(cmake_build / "image", "compile", env=BARE)
    reference = (cmake_build / "image.reference").read_text().strip()
    assert reference.startswith("registry.example/team/words@sha256:")
    assert reference in ir
    same_libraries, other_programs = layers(cmake_build / "image.tar")
    assert (same_libraries, other_programs != programs) == (libraries, True)
    assert (cmake_build / "image.parts/libraries.tar.gz").stat().st_mtime_ns == packed

    flags = [f"--host={kfp_server.url}", f"--repository={registry}/words"]
    command = [cmake_build / "image", "submit", *flags]
    submitted = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (submitted.returncode, "Pushed 2 of 2 layers" in submitted.stderr) == (0, True)

    engine("load", "--quiet", "--input", cmake_build / "image.tar")
    run = run_json(cmake_build / "image", "run", "--in-images", cwd=tmp_path, env=engine.env)
    assert run["outputs"] == {"words": 104}


@pytest.mark.parametrize(
    "name", ["on_nothing", "on_recent", pytest.param("on_old", marks=pytest.mark.cold)]
)
def test_a_component_finds_the_system_that_it_expects(
    release, project, cmake_build, make, engine, tmp_path, name
):
    make(cmake_build, name)
    archive = cmake_build / f"{name}.tar"
    engine("load", "--quiet", "--input", archive)
    spec = project / "tests/conformance/image/probe.yaml"
    reference = archive.with_suffix(".reference").read_text().strip()
    flags = ["--program-name", "probe", "--image", reference]
    run = run_json(release / "bin/penstock", "run", spec, *flags, cwd=tmp_path, env=engine.env)
    found = run["outputs"]["found"]
    assert found.pop("curl") == found.pop("openssl") > 100
    assert found == {
        "edition": 1,
        "library": "hello",
        "data": "a file of data",
        "decoded": "€あ",
        "locale": "C.UTF-8",
        "offset": 9 * 3600,
        "resolves": True,
        "tmp": True,
    }
    with (
        tarfile.open(archive) as tar,
        tarfile.open(fileobj=tar.extractfile(layers(archive)[-2])) as layer,
    ):
        system = layer.getnames()
    assert ("penstock/lib/libc.so.6" in system) == (name != "on_recent")
    assert "penstock/lib/libgreeting.so" not in system


def test_an_image_leaves_a_gpus_driver_to_the_node(cmake_build, make):
    make(cmake_build, "on_gpu")
    assert str(cmake_build / "libcuda.so") in loaded(
        next(cmake_build.glob("uses_gpu.generated/*_program"))
    )
    with tarfile.open(cmake_build / "on_gpu.parts/programs.tar.gz") as layer:
        libraries = [name for name in layer.getnames() if name.startswith("penstock/lib/")]
    assert libraries == ["penstock/lib/libgreeting.so"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("penstock_component(a SPEC a.yaml DATA a.txt)", "but no SOURCES"),
        ("penstock_analysis(Features SOURCES a.cc)", "must be like 'click_features'"),
        ("penstock_analysis(a SOURCES a.cc MAX_PHASES 101)", "from 0 to 100, not '101'"),
        ("penstock_image(a PIPELINE b)", "penstock_image(a) needs REPOSITORY"),
        ("penstock_image(a PIPELINE b REPOSITORY r)", "names 'b', which is no target"),
        ("penstock_image(a COMPONENTS penstock::sdk REPOSITORY r)", "with a body in C++"),
        (
            "penstock_component(validate SPEC a.yaml SOURCES a.cc)\n"
            "penstock_image(a COMPONENTS validate penstock::validate_data REPOSITORY r)",
            "would both be /penstock/bin/validate",
        ),
    ],
)
def test_a_mistake_stops_cmake_with_its_cause(release, environment, tmp_path, lines, cause):
    start = "cmake_minimum_required(VERSION 3.22)\nproject(a NONE)\nfind_package(Penstock)\n"
    (tmp_path / "CMakeLists.txt").write_text(f"{start}{lines}\n")
    command = [environment / "bin/cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={release}"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=BARE)
    assert result.returncode == 1
    assert cause in " ".join(result.stderr.split())


@pytest.fixture(scope="module")
def examples(release, cmake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    cmake("-S", release / "share/doc/penstock/examples", "-B", folder)
    return folder


def test_the_installed_quickstart_builds_and_runs(examples, make, tmp_path):
    make(examples, "quickstart")
    assert run_json(examples / "bin/quickstart", "run", cwd=tmp_path)["outputs"]["accuracy"] >= 0.9


@pytest.mark.cold
def test_the_other_installed_examples_build_and_pass(examples, make, environment, tmp_path):
    make(examples, "all")
    assert "100% tests passed" in output(environment / "bin/ctest", "--test-dir", examples)
    assert run_json(examples / "bin/training", "run", cwd=tmp_path)["state"] == "SUCCEEDED"
    (tmp_path / "trips.csv").write_text("fare,company\n10,a\n20,b\n")
    data = f"--param=data={tmp_path / 'trips.csv'}"
    run = run_json(examples / "bin/sharded_analysis", "run", data, cwd=tmp_path)
    assert run["state"] == "SUCCEEDED"

"""Images of penstock_image, as skopeo reads them and Podman runs them."""

import hashlib
import json
import tarfile
import tempfile
from pathlib import Path

import pytest
import yaml
from container_engine import Podman
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2

CHECKOUT = Path(__file__).resolve().parents[2]
QUICKSTART = "//examples/quickstart:image"
PROBE = "//tests/conformance/image:image"
AGAIN = "//tests/conformance/image:again"
EDITED = "//tests/conformance/image/edited:image"
ON_OLD = "//tests/conformance/image:on_old"
ON_RECENT = "//tests/conformance/image:on_recent"
SHELL_IMAGE = "busybox:1.37.0"
UNBOUND = "penstock.invalid/unbound"


class Image:
    def __init__(self, path):
        self.program = path
        self.archive = path.with_suffix(".tar")
        self.reference = path.with_suffix(".reference").read_text().strip()


@pytest.fixture(scope="module")
def image(built):
    built(QUICKSTART, PROBE, AGAIN, EDITED, ON_OLD, ON_RECENT)
    return lambda label: Image(built(label))


@pytest.fixture(scope="module")
def engine(image):
    """A Podman with these images, apart from the one that other tests expect to have only one."""
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:
        podman = Podman(Path(folder))
        podman.make_image(f"docker.io/library/{SHELL_IMAGE}")
        for label in [QUICKSTART, PROBE, EDITED, ON_OLD, ON_RECENT]:
            podman("load", "--quiet", "--input", image(label).archive)
            # So no run tries to pull it.
            podman("image", "exists", image(label).reference)
        podman("image", "exists", SHELL_IMAGE)
        yield podman
        podman("rm", "--all", "--force", "--time=0")


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def containers(ir):
    executors = next(yaml.safe_load_all(ir))["deploymentSpec"]["executors"].values()
    return [executor["container"] for executor in executors if "container" in executor]


def images(ir):
    return {container["image"] for container in containers(ir)}


@pytest.fixture
def layers(run):
    def inspect(image):
        manifest = output(run("skopeo", "inspect", "--raw", f"oci-archive:{image.archive}"))
        return json.loads(manifest)["layers"]

    return inspect


def members(image, layer):
    """Each entry of a layer, and the bytes of a file."""
    with tarfile.open(image.archive) as layout:
        blob = layout.extractfile("blobs/" + layer["digest"].replace(":", "/"))
        with tarfile.open(fileobj=blob, mode="r|gz") as tar:
            for member in tar:
                yield member, tar.extractfile(member).read() if member.isfile() else b""


def test_two_builds_give_equal_bytes(image, layers):
    first = image(PROBE)
    assert first.archive.read_bytes() == image(AGAIN).archive.read_bytes()
    # Nor would another user, time or checkout change them.
    output_base = next(p for p in first.archive.parents if p.name == "execroot").parent
    for layer in layers(first):
        for member, content in members(first, layer):
            assert (member.mtime, member.uid, member.gid, member.uname) == (0, 0, 0, "")
            assert output_base.name.encode() not in content, member.name
            assert bytes(CHECKOUT / "tests") not in content, member.name


def test_a_code_change_alters_only_the_small_layer(image, layers):
    libraries, programs = layers(image(PROBE))
    same_libraries, other_programs = layers(image(EDITED))
    assert same_libraries == libraries
    assert other_programs["digest"] != programs["digest"]
    assert other_programs["size"] < libraries["size"] / 20


def test_no_program_is_an_input_of_the_libraries_layer(run):
    def inputs(mnemonic):
        query = f"mnemonic({mnemonic}, {QUICKSTART})"
        text = output(run(CHECKOUT / "tools/bazel", "aquery", query, cwd=CHECKOUT))
        (line,) = (line for line in text.splitlines() if line.startswith("  Inputs:"))
        return line

    assert "train_model_program" in inputs("PenstockImagePrograms")
    assert "_program" not in inputs("PenstockImageLibraries")


def test_wildcards_build_no_image(run):
    query = "attr(tags, manual, //examples/quickstart:all)"
    assert QUICKSTART in output(run(CHECKOUT / "tools/bazel", "query", query, cwd=CHECKOUT)).split()


@pytest.mark.parametrize(
    ("destination", "manifest"), [("dir:copy", "manifest.json"), ("oci:copy:v1", "blobs/sha256/{}")]
)
def test_skopeo_keeps_the_digest(image, run, tmp_path, destination, manifest):
    quickstart = image(QUICKSTART)
    source = f"oci-archive:{quickstart.archive}"
    output(run("skopeo", "copy", "--preserve-digests", source, destination))
    repository, digest = quickstart.reference.split("@sha256:")
    assert repository == "registry.example/penstock/quickstart"
    copied = (tmp_path / "copy" / manifest.format(digest)).read_bytes()
    assert hashlib.sha256(copied).hexdigest() == digest


@pytest.mark.parametrize("label", [PROBE, ON_RECENT])
def test_the_archive_is_also_one_of_dockers(image, run, label):
    source = f"docker-archive:{image(label).archive}"
    (name,) = json.loads(output(run("skopeo", "list-tags", source)))["Tags"]
    assert name == image(label).reference.replace("@sha256", "")[:-52]
    output(run("skopeo", "copy", source, "dir:copy"))


@pytest.mark.parametrize("label", [ON_OLD, ON_RECENT])
def test_nothing_of_a_base_is_replaced(image, layers, label):
    def entries(layer):
        return {Path(member.name): member for member, _ in members(image(label), layer)}

    base, libraries, programs = map(entries, layers(image(label)))
    for path, ours in (libraries | programs).items():
        assert path not in base or (ours.isdir() and base[path].isdir()), path
    assert (Path("penstock/lib/libc.so.6") in libraries) == (label == ON_OLD)


def test_a_bases_programs_and_settings_stay(image, engine):
    command = ["bash", "-c", "echo $UID $KIND $PATH $LD_LIBRARY_PATH"]
    printed = engine("run", "--rm", "--pull=never", image(ON_RECENT).reference, *command)
    assert printed.split() == ["4321", "recent", "/bin:/penstock/bin"]


def test_the_ir_names_the_image_by_digest(image, run):
    quickstart = image(QUICKSTART)
    result = run(quickstart.program, "compile")
    ir = output(result)
    assert images(ir) == {quickstart.reference, SHELL_IMAGE}
    assert "warning" not in result.stderr
    assert not any(path in ir for path in [str(CHECKOUT), ".cache", "bazel-", "runfiles"])
    other = output(run(quickstart.program, "compile", "--image", "registry.example/other:1"))
    assert images(other) == {"registry.example/other:1", SHELL_IMAGE}


def test_ir_that_was_compiled_without_an_image_takes_one(image, built, run, penstock, tmp_path):
    quickstart = image(QUICKSTART)
    output(run(built("//examples/quickstart"), "compile", "-o", "plain.yaml"))
    assert images((tmp_path / "plain.yaml").read_text()) == {UNBOUND, SHELL_IMAGE}
    output(penstock("compile", "plain.yaml", "--image", quickstart.reference, "-o", "bound.yaml"))
    bound = (tmp_path / "bound.yaml").read_text()
    assert bound == output(run(quickstart.program, "compile"))
    again = penstock("compile", "bound.yaml", "--image", "registry.example/other:1")
    assert output(again) == bound
    assert "warning: --image has no effect" in again.stderr


def test_the_quickstart_runs_in_podman(image, engine, built, run, penstock):
    # From the IR alone, the runner knows of no local program.
    output(run(image(QUICKSTART).program, "compile", "-o", "ir.yaml"))
    in_podman = json.loads(output(penstock("run", "ir.yaml", "--json", env=engine.env)))
    here = json.loads(output(run(image(QUICKSTART).program, "run", "--no-cache", "--json")))

    def states(result):
        return sorted((task["name"], task["state"]) for task in result["tasks"])

    assert states(in_podman) == states(here)
    assert {("publish", "SUCCEEDED"), ("notify", "SUCCEEDED")} <= set(states(in_podman))
    assert in_podman["outputs"]["accuracy"] == pytest.approx(here["outputs"]["accuracy"])
    assert in_podman["outputs"]["accuracy"] >= 0.9


@pytest.mark.parametrize(
    ("label", "edition"), [(PROBE, 1), (EDITED, 2), (ON_OLD, 1), (ON_RECENT, 1)]
)
def test_a_component_finds_the_system_that_it_expects(image, engine, penstock, label, edition):
    spec = CHECKOUT / "tests/conformance/image/probe.yaml"
    flags = ["--program-name", "probe", "--image", image(label).reference, "--json"]
    found = json.loads(output(penstock("run", spec, *flags, env=engine.env)))["outputs"]["found"]
    assert found.pop("curl") == found.pop("openssl") > 100
    assert found == {
        "edition": edition,
        "library": "hello",
        "data": "a file of data",
        "decoded": "€あ",
        "locale": "C.UTF-8",
        "offset": 9 * 3600,
        "resolves": True,
        "tmp": True,
    }


def test_an_analysis_step_trusts_the_images_certificates(built, engine, run, start_kfp_server):
    analysis = Image(built("//tests/conformance/analysis:image"))
    engine("load", "--quiet", "--input", analysis.archive)
    # This server is no store, but it gets to refuse a request only if it is trusted.
    server = start_kfp_server(tls=True)
    env = engine.with_network("host")
    settings = Path(env["CONTAINERS_CONF"])
    variables = [
        f"AWS_ENDPOINT_URL={server.url}",
        "AWS_ACCESS_KEY_ID=test",
        "AWS_SECRET_ACCESS_KEY=test",
        "AWS_EC2_METADATA_DISABLED=true",
        "AWS_MAX_ATTEMPTS=1",
        "NO_PROXY=127.0.0.1",
    ]
    volumes = [f"{server.ca_file}:/etc/ssl/certs/ca-certificates.crt:ro"]
    added = f"[containers]\nenv = {json.dumps(variables)}\nvolumes = {json.dumps(volumes)}"
    settings.write_text(settings.read_text().replace("[containers]", added))
    locations = '--param=locations=["s3://lake/trips?region=us-east-1"]'
    result = run(analysis.program, "run", "--in-images", locations, "--param=columns=x", env=env)
    assert "HTTP status 501" in result.stderr


def test_a_component_runs_on_a_clusters_executor_input(image, engine, run, shared, tmp_path):
    from pyarrow import parquet

    root = "mlpipeline/v2/artifacts/quickstart/run"
    task = f"{root}/split-csv/uuid"
    parts = ["train", "validation", "test"]

    def made(name, title):
        schema = {"schemaTitle": title, "schemaVersion": "0.0.1"}
        return {"artifacts": [{"name": name, "type": schema, "uri": f"minio://{task}/{name}"}]}

    csv = {
        "name": "17",
        "type": {"instanceSchema": ""},
        "uri": f"minio://{root}/fetch/uuid/csv",
        "metadata": {"display_name": "csv", "store_session_info": '{"Provider":"minio"}'},
    }
    executor_input = {
        "inputs": {
            "parameterValues": {"label": "species"},
            "artifacts": {"csv": {"artifacts": [csv]}},
        },
        "outputs": {
            "artifacts": {name: made(name, "system.Dataset") for name in parts}
            | {"executor-logs": made("executor-logs", "system.Artifact")},
            "outputFile": f"/minio/{task}/output_metadata.json",
        },
    }
    json_format.ParseDict(executor_input, pipeline_spec_pb2.ExecutorInput())
    (container,) = {
        json.dumps([container["image"], *container["command"], *container["args"]])
        for container in containers(output(run(image(QUICKSTART).program, "compile")))
        if container["command"] == ["/penstock/bin/split_csv"]
    }
    words = [word.replace("{{$}}", json.dumps(executor_input)) for word in json.loads(container)]

    # As the launcher would have downloaded it. The rest of /minio is the image's own.
    table = tmp_path / "penguins.csv"
    table.write_bytes((shared / "data/penguins.csv").read_bytes())
    table.chmod(0o644)
    options = ["--pull=never", "--name=task", "--user=4321:4321", "--cap-drop=all"]
    engine("create", *options, *words)
    download = tmp_path / "download.tar"
    with tarfile.open(download, "w") as tar:
        for folder in reversed(Path(root, "fetch/uuid/csv").parents[:-1]):
            entry = tarfile.TarInfo(str(folder))
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(entry)
        tar.add(table, f"{root}/fetch/uuid/csv")
    with download.open("rb") as stream:
        output(run("podman", "cp", "-", "task:/minio", stdin=stream, env=engine.env))
    output(run("podman", "start", "--attach", "task", env=engine.env))
    engine("cp", f"task:/minio/{task}", tmp_path / "upload")

    upload = tmp_path / "upload"
    assert {path.name for path in upload.iterdir()} == {*parts, "output_metadata.json"}
    rows = sum(parquet.read_table(upload / name).num_rows for name in parts)
    assert rows == len(table.read_text().splitlines()) - 1
    result = json_format.Parse(
        (upload / "output_metadata.json").read_text(), pipeline_spec_pb2.ExecutorOutput()
    )
    assert set(result.artifacts) == set(parts)
    for name in parts:
        (artifact,) = result.artifacts[name].artifacts
        assert artifact.uri == f"minio://{task}/{name}"
        assert artifact.metadata["format"] == "parquet"

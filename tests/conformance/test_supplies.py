"""Secrets, volumes and remote inputs in `penstock run`, with a real Podman and a real MinIO."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type"

import concurrent.futures
import contextlib
import json
import os
import sys
import uuid
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from container_engine import IMAGE
from kfp import dsl, kubernetes
from minio_server import PASSWORD, USER, Minio

SECRET = "correct-horse"


@dsl.container_component
def step(script: str, text: dsl.OutputPath(str)):
    """Its output is what the script prints."""
    return dsl.ContainerSpec(IMAGE, ["sh", "-ec", 'sh -ec "$0" > "$1"'], [script, text])


@dsl.container_component
def read(script: str, data: dsl.Input[dsl.Dataset], text: dsl.OutputPath(str)):
    """The script finds its input's path in $0, and its URI in $1."""
    command = ["sh", "-ec", 'sh -ec "$0" "$1" "$2" > "$3"']
    return dsl.ContainerSpec(IMAGE, command, [script, data.path, data.uri, text, "{{$}}"])


@dsl.pipeline
def reads(script: str, data: dsl.Input[dsl.Dataset]) -> str:
    return read(script=script, data=data).output


@dsl.component(base_image="python:3.11", install_kfp_package=False)
def peek(data: dsl.Input[dsl.Dataset]) -> str:
    import os

    return data.uri + (" " + open(data.path).read() if os.path.exists(data.path) else "")


@dsl.pipeline
def peeks(data: dsl.Input[dsl.Dataset]) -> str:
    return peek(data=data).output


@pytest.fixture(autouse=True)
def variables(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(params=["process", "container"])
def place(request):
    """The flags and the variables that make tasks run in one way."""
    if request.param == "process":
        return ["--on-host"], {}
    env = request.getfixturevalue("podman").env
    return ["--engine=podman"], {name: env[name] for name in env if name.startswith("CONTAINERS_")}


@pytest.fixture
def start(penstock):
    def run_file(file, place, *flags, state="SUCCEEDED"):
        done = penstock("run", file, "--json", *place[0], *flags, env=os.environ | place[1])
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert result["state"] == state, done.stderr
        states = [task["state"] for task in result["tasks"]]
        return result["outputs"].get("Output"), states, done.stdout + done.stderr

    return run_file


HOST = (["--on-host"], {})


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with contextlib.closing(Minio(tmp_path_factory.mktemp("minio"))) as server:
        yield server


@pytest.fixture
def bucket(minio, monkeypatch):
    settings = {
        "AWS_ENDPOINT_URL": minio.url,
        "AWS_ACCESS_KEY_ID": USER,
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    # The server answers 503 until it has formatted its disk.
    patient = Config(retries={"max_attempts": 10})
    store = boto3.Session().resource("s3", endpoint_url=minio.url, config=patient)
    return store.create_bucket(Bucket=uuid.uuid4().hex)


def downloads(folder):
    """Each file's inode and time, which another download would change."""
    files = [path for path in (folder / ".penstock/downloads").rglob("*") if path.is_file()]
    return {path: (path.stat().st_ino, path.stat().st_ctime_ns) for path in files}


def test_values_reach_a_task_and_nothing_else(start, place, compiled, monkeypatch, tmp_path):
    @dsl.pipeline
    def login(secret: str = "db") -> str:
        task = step(
            script="echo ${#WORD} $(wc -c < /etc/login/word) $(cat /settings/mode) $REGION;"
            "! touch /settings/new"
        )
        kubernetes.use_secret_as_env(task, secret, {"word": "WORD"})
        kubernetes.use_secret_as_volume(task, secret, "/etc/login")
        kubernetes.use_config_map_as_volume(task, "tuning", "/settings")
        return task.output

    file = compiled(login)
    (tmp_path / "tuning").write_text("mode=fast\n")
    monkeypatch.setenv("REGION", "north")
    monkeypatch.setenv("MINE", SECRET)
    flags = ["--secret=db/word=env:MINE", "--config-map=tuning=tuning", "--container-env=REGION"]
    text, _, shown = start(file, place, *flags)
    assert text == "13 13 fast north\n"
    assert start(file, place, *flags)[1] == ["CACHED"]
    assert SECRET not in shown + start(file, place, *flags, "--dry-run")[2]
    for path in (tmp_path / ".penstock").rglob("*"):
        assert path.is_dir() or SECRET.encode() not in path.read_bytes()
    assert not Path("/settings").exists()

    (tmp_path / "tuning").write_text("mode=slow\n")
    text, _, shown = start(file, place, *flags)
    assert text == "13 13 slow north\n"
    assert "config map 'tuning' changed" in shown


def test_tasks_share_claims(start, place, compiled, tmp_path):
    @dsl.pipeline
    def share() -> str:
        claim = kubernetes.CreatePVC(pvc_name_suffix="-a", access_modes=["ReadWriteOnce"], size="1")
        name = claim.outputs["name"]
        writer = step(script="mkdir /scratch-a/part; cp /corpus/note /scratch-a/part")
        kubernetes.mount_pvc(writer, name, "/scratch-a")
        kubernetes.mount_pvc(writer, "corpus", "/corpus")
        reader = step(script="cat /mnt/b/note").after(writer)
        kubernetes.mount_pvc(reader, name, "/mnt/b", sub_path="part")
        kubernetes.DeletePVC(pvc_name=name).after(reader)
        kubernetes.DeletePVC(pvc_name="corpus").after(reader)
        return reader.output

    file = compiled(share)
    (tmp_path / "mine").mkdir()
    for note in ("one", "two"):
        (tmp_path / "mine/note").write_text(note)
        assert start(file, place, "--claim=corpus=mine")[0] == note
    assert not list(tmp_path.glob(".penstock/runs/*/claims/*"))
    assert (tmp_path / "mine/note").exists()
    assert "give it with --claim corpus=FOLDER" in start(file, place, "--dry-run")[2]


def test_a_sub_path_stays_in_its_claim(start, compiled, tmp_path):
    @dsl.pipeline
    def linked():
        kubernetes.mount_pvc(step(script="true"), "corpus", "/corpus", sub_path="link")

    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/link").symlink_to(tmp_path)
    shown = start(compiled(linked), HOST, "--claim=corpus=mine", state="FAILED")[2]
    assert "its sub-path 'link' leads out of it" in shown


def test_a_volume_hides_no_input_and_gets_no_plain_digest(start, compiled, tmp_path):
    @dsl.pipeline
    def over(data: dsl.Input[dsl.Dataset]) -> str:
        task = read(script="wc -c < login/word", data=data)
        return kubernetes.use_secret_as_volume(task, "db", str(tmp_path / "login")).output

    (tmp_path / "login").mkdir()
    for name in ("login/word", "word", "data"):
        (tmp_path / name).write_text(SECRET)
    flags = [compiled(over), HOST, "--secret=db/word=word", "--param"]
    assert start(*flags, "data=data")[0] == "13\n"
    # If a digest of the hidden file had been kept, this would run the task again.
    (tmp_path / "login/word").write_text("other")
    assert start(*flags, "data=data")[1] == ["CACHED"]
    assert "would hide input 'data'" in start(*flags, "data=login/word", state="FAILED")[2]


def test_an_object_is_downloaded_when_it_changes(start, place, bucket, compiled, tmp_path):
    uri = f"s3://{bucket.name}/sets/train.csv"
    script = 'echo "$1" $(cat "$0" "/s3/${1#s3://}")'
    flags = [compiled(reads), place, "--param", f"data={uri}", "--param", f"script={script}"]
    bucket.put_object(Key="sets/train.csv", Body=b"a")
    assert start(*flags)[:2] == (f"{uri} aa\n", ["SUCCEEDED"])
    first = downloads(tmp_path)
    assert start(*flags)[1] == ["CACHED"]
    assert downloads(tmp_path) == first
    bucket.put_object(Key="sets/train.csv", Body=b"b")
    assert start(*flags)[:2] == (f"{uri} bb\n", ["SUCCEEDED"])


def test_runs_share_a_prefix_until_it_is_cleaned(start, bucket, compiled, penstock, tmp_path):
    data = f"data=minio://{bucket.name}/parts/"
    flags = [compiled(reads), HOST, "--param", data, "--param", 'script=cat "$0"/*/*']
    for name in "abc":
        bucket.put_object(Key=f"parts/day={name}/0", Body=name.encode())
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: start(*flags)[0], range(3))) == ["abc"] * 3
    assert len(downloads(tmp_path)) == 3
    bucket.Object("parts/day=b/0").delete()
    assert start(*flags)[0] == "ac"

    (tmp_path / ".penstock/downloads/mine").touch()
    assert penstock("runs", "clean", "--keep=1").returncode == 0
    assert len(downloads(tmp_path)) == 3
    assert start(*flags)[1] == ["CACHED"]
    assert penstock("runs", "clean", "--keep=0").returncode == 0
    assert os.listdir(tmp_path / ".penstock/downloads") == ["mine"]


def test_a_python_function_has_the_uri_and_the_file(start, bucket, compiled):
    uri = f"s3://{bucket.name}/a.txt"
    bucket.put_object(Key="a.txt", Body=b"text")
    assert start(compiled(peeks), HOST, "--param", f"data={uri}")[0] == f"{uri} text"


def test_a_pipeline_program_gives_cpp_components_the_copy(built, run, bucket):
    quickstart = built("//examples/quickstart")
    rows = "".join(f"{row % 2 * 10 + row % 3},{'ab'[row % 2]}\n" for row in range(100))
    bucket.put_object(Key="rows.csv", Body=f"size,label\n{rows}".encode())
    uri = f"s3://{bucket.name}/rows.csv"
    for state in ("SUCCEEDED", "CACHED"):
        done = run(quickstart, "--json", "--param", f"data={uri}", "--param", "rates=[0.1]")
        assert done.returncode == 0, done.stderr
        tasks = json.loads(done.stdout)["tasks"]
        assert [task["state"] for task in tasks if task["inputs"].get("csv") == uri] == [state]


def test_a_uri_is_passed_on_with_no_login(start, compiled):
    text, _, shown = start(compiled(peeks), HOST, "--param", "data=s3://team/a")
    assert text == "s3://team/a"
    assert "gets only the URI of its input 'data'" in shown
    flags = ["--param", "data=s3://team/a", "--param", "script=true"]
    shown = start(compiled(reads), HOST, *flags, state="FAILED")[2]
    assert "cannot download input 'data': s3://team/a: there is no login" in shown

"""What `submit` does before it starts a run, with Docker's registry and Moto's S3 server."""

import base64
import hashlib
import json
import re
import subprocess
import uuid

import boto3
import pytest
import yaml
from kfp import dsl, kubernetes
from kfp_server import Reply
from moto.server import ThreadedMotoServer

IMAGE = "registry.example/read:1"
PROBE = "//tests/conformance/image:image"
EDITED = "//tests/conformance/image/edited:image"
PASSWORD = "open-sesame"
# The registry takes only bcrypt, which this is of PASSWORD.
HTPASSWD = "me:$2b$04$Qv3s.ot3Sb7wGgCbxl5WFeGdI.uiO/zUiHXp6Sst.l7GWUYrDitM."


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def refusal(result):
    assert result.returncode == 1, result.stderr
    return result.stderr


def executors(spec):
    return spec.get("pipeline_spec", spec)["deploymentSpec"]["executors"].values()


class Submitted:
    """The run or the schedule that a `submit` made."""

    def __init__(self, server, result):
        key = output(result)
        run = server.api.runs.get(key) or server.api.recurring_runs[key]
        self.messages = result.stderr
        self.parameters = run["runtime_config"].get("parameters", {})
        version = run.get("pipeline_version_reference", {}).get("pipeline_version_id")
        spec = (server.api.versions[version] if version else run)["pipeline_spec"]
        self.images = {
            each["container"]["image"] for each in executors(spec) if "container" in each
        }
        self.importers = [each["importer"] for each in executors(spec) if "importer" in each]

    @property
    def evidence(self):
        """For each importer, what it knows its object by, or None if it imports it anew."""
        return [
            None if importer.get("reimport") else importer["metadata"]["penstock_evidence"]
            for importer in self.importers
        ]


@pytest.fixture
def try_submit(penstock, compiled, kfp_server):
    return lambda pipeline, *flags: penstock(
        "submit", compiled(pipeline), "--host", kfp_server.url, *flags
    )


@pytest.fixture
def submit(try_submit, kfp_server):
    return lambda *arguments: Submitted(kfp_server, try_submit(*arguments))


# Object stores


@pytest.fixture(scope="module")
def store():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(store, monkeypatch):
    settings = {
        "AWS_ENDPOINT_URL": store,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return boto3.Session().resource("s3", endpoint_url=store).create_bucket(Bucket=uuid.uuid4().hex)


@dsl.container_component
def read(data: dsl.Input[dsl.Dataset], uri: dsl.OutputPath(str)):
    return dsl.ContainerSpec(image=IMAGE, command=["cp", data.path, uri])


@dsl.pipeline
def one(data: str = ""):
    read(data=dsl.importer(data, dsl.Dataset).output)


@dsl.pipeline
def each(files: list):
    with dsl.ParallelFor(files) as file:
        one(data=file)


def test_copies_a_local_file_once_under_its_digest(submit, bucket, kfp_server, tmp_path):
    bucket.Versioning().enable()
    flags = ["--param=data=my {{item}}.csv", f"--pipeline-root=s3://{bucket.name}/root?region=x"]
    # The second is long enough to go in parts.
    for content in [b"", b"0123456789" * 1_700_000]:
        (tmp_path / "my {{item}}.csv").write_bytes(content)
        first, again = submit(one, *flags), submit(one, *flags)
        key = f"root/penstock-inputs/sha256-{hashlib.sha256(content).hexdigest()}/my___item__.csv"
        assert first.parameters == again.parameters == {"data": f"s3://{bucket.name}/{key}"}
        assert bucket.Object(key).get()["Body"].read() == content
        assert first.evidence == again.evidence != [None]
    assert len(list(bucket.object_versions.all())) == 2
    # The server's own first version, and one more. Anyone may start them with a changing object.
    versions = kfp_server.api.versions.values()
    imports = [
        executor["importer"]["reimport"]
        for version in versions
        for executor in executors(version["pipeline_spec"])
        if "importer" in executor
    ]
    assert imports == [True, True]


def test_copies_the_folders_in_a_list_and_mends_a_partial_copy(submit, bucket, tmp_path):
    names = ["a b+c%41?.csv", "day=2/é.csv"]
    (tmp_path / "table/day=2").mkdir(parents=True)
    for name in names:
        (tmp_path / "table" / name).write_text(name)
    flags = ['--param=files=["table/", "gs://b/k"]', f"--pipeline-root=minio://{bucket.name}"]
    first = submit(each, *flags)
    folder, remote = first.parameters["files"]
    assert (remote, first.evidence) == ("gs://b/k", [None])
    prefix = folder.removeprefix(f"minio://{bucket.name}/")
    bucket.Object(f"{prefix}/{names[0]}").delete()
    assert submit(each, *flags).parameters == first.parameters
    stored = {item.key: item.get()["Body"].read().decode() for item in bucket.objects.all()}
    assert stored == {f"{prefix}/{name}": name for name in names}
    assert "Copying" not in submit(each, *flags).messages

    (tmp_path / "table" / names[0]).rename(tmp_path / "table/renamed")
    assert submit(each, *flags).parameters != first.parameters


def test_signs_in_to_google_as_a_service_account(
    submit, bucket, store, start_kfp_server, run, tmp_path, monkeypatch
):
    # Google's XML API is that of S3, and the token service needs only one answer.
    tokens = start_kfp_server()
    tokens.inject(Reply(200, b'{"access_token": "t"}'), "POST", "token")
    key = output(run("openssl", "genrsa", "2048"))
    url = f"{tokens.url}/apis/v2beta1/token"
    account = {
        "type": "service_account",
        "client_email": "me",
        "private_key": key,
        "token_uri": url,
    }
    (tmp_path / "account.json").write_text(json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", store)
    (tmp_path / "a.csv").write_text("x")
    submit(one, "--param=data=a.csv", f"--pipeline-root=gs://{bucket.name}")
    assert [item.size for item in bucket.objects.all()] == [1]

    (request,) = tokens.requests
    signed, _, signature = request.body.decode().partition("assertion=")[2].rpartition(".")
    (tmp_path / "key.pem").write_text(key)
    (tmp_path / "signature").write_bytes(base64.urlsafe_b64decode(signature + "=="))
    verify = ["dgst", "-sha256", "-prverify", "key.pem", "-signature", "signature"]
    output(run("openssl", *verify, input=signed))
    claims = json.loads(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="))
    assert (claims["iss"], claims["aud"]) == ("me", url)


def test_says_what_a_copy_needs(try_submit, kfp_server, tmp_path):
    assert "'a.csv', which cannot be read" in refusal(try_submit(one, "--param=data=a.csv"))
    (tmp_path / "a.csv").write_text("x")
    assert "--store-endpoint" in refusal(try_submit(one, "--param=data=a.csv"))
    assert not kfp_server.sent("POST")


@pytest.mark.parametrize(("uri", "key"), [("t.csv", "t.csv"), ("t", "t/part/0.csv")])
def test_reuse_ends_when_an_object_is_written(submit, bucket, uri, key):
    flag = f"--param=data=s3://{bucket.name}/{uri}"
    assert submit(one, flag).evidence == [None]
    bucket.put_object(Key=key, Body=b"old")
    before = submit(one, flag).evidence
    bucket.put_object(Key=uri + "-neighbour", Body=b"")
    assert submit(one, flag).evidence == before != [None]
    assert submit(one, flag, "--every=1h").evidence == [None]
    bucket.put_object(Key=key, Body=b"new")
    assert submit(one, flag).evidence not in (before, [None])


def test_only_an_importer_whose_every_uri_is_known_and_distinct_is_reused(submit, bucket):
    a, b = (f"s3://{bucket.name}/{bucket.put_object(Key=key).key}" for key in "ab")

    @dsl.pipeline
    def twins():
        for _ in range(2):
            read(data=dsl.importer(a, dsl.Dataset).output)

    @dsl.pipeline
    def also_computed():
        one(data=a)
        one(data=read(data=dsl.importer(b, dsl.Dataset).output).output)

    @dsl.pipeline
    def repeated():
        with dsl.ParallelFor([1, 2]):
            one(data=a)

    assert len(set(submit(twins).evidence) - {None}) == 2
    assert submit(also_computed).evidence.count(None) == 1
    assert submit(repeated).evidence == [None]
    assert submit(each, f"--param=files={json.dumps([a, b])}").evidence != [None]
    assert submit(each, f"--param=files={json.dumps([a, a])}").evidence == [None]


# Registries


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The host of a registry that wants a login, which Docker's file has."""
    (tmp_path / "htpasswd").write_text(HTPASSWD)
    settings = {
        "version": "0.1",
        "log": {"level": "info", "accesslog": {"disabled": True}},
        "storage": {"filesystem": {"rootdirectory": str(tmp_path / "registry")}},
        "http": {"addr": "127.0.0.1:0"},
        "auth": {"htpasswd": {"realm": "test", "path": str(tmp_path / "htpasswd")}},
    }
    (tmp_path / "registry.yaml").write_text(yaml.safe_dump(settings))
    command = ["docker-registry", "serve", tmp_path / "registry.yaml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        found = (re.search(r"listening on ([\d.:]+)", line) for line in process.stderr)
        host = next(filter(None, found))[1]
        # Its log would fill the pipe.
        drain = subprocess.Popen(["cat"], stdin=process.stderr, stdout=subprocess.DEVNULL)
        for name in ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DOCKER_CONFIG"]:
            monkeypatch.setenv(name, str(tmp_path))
        monkeypatch.delenv("REGISTRY_AUTH_FILE", raising=False)
        monkeypatch.setenv("PENSTOCK_REGISTRIES", host)
        save_login(tmp_path, host, PASSWORD)
        yield host
        process.terminate()
        drain.wait()


def save_login(folder, host, password):
    auth = base64.b64encode(f"me:{password}".encode()).decode()
    (folder / "config.json").write_text(json.dumps({"auths": {host: {"auth": auth}}}))


def pipeline_in(image, pull_policy=None):
    @dsl.container_component
    def step():
        return dsl.ContainerSpec(image=image, command=["true"])

    @dsl.pipeline
    def lone():
        task = step()
        if pull_policy:
            kubernetes.set_image_pull_policy(task, pull_policy)

    return lone


def archive_of(built, label):
    """Returns the flag that names the image's archive, and its digest."""
    path = built(label)
    reference = path.with_suffix(".reference").read_text().strip()
    return f"--image-archive={path.with_suffix('.tar')}", reference.partition("@")[2]


def test_pushes_only_what_is_missing_and_pins_tags(submit, registry, built, run):
    def push(label):
        flag, digest = archive_of(built, label)
        return digest, submit(pipeline_in(f"{registry}/team/x@{digest}"), flag).messages

    assert "Pushed 2 of 2 layers" in push(PROBE)[1]
    assert "Push" not in push(PROBE)[1]
    digest, messages = push(EDITED)
    assert "Pushed 1 of 2 layers" in messages
    tagged = f"{registry}/team/x:{digest[7:19]}"
    flags = ["--src-tls-verify=false", f"--src-creds=me:{PASSWORD}", "--insecure-policy"]
    output(run("skopeo", "copy", *flags, f"docker://{tagged}", "dir:pulled"))

    assert submit(pipeline_in(tagged)).images == {f"{tagged}@{digest}"}
    assert submit(pipeline_in(tagged), "--registries=none").images == {tagged}
    assert submit(pipeline_in(tagged, "Never")).images == {tagged}
    unknown = submit(pipeline_in(f"{registry}/team/x:other"))
    assert unknown.images == {f"{registry}/team/x:other"}
    assert registry not in unknown.messages


def test_a_refused_push_starts_no_run(try_submit, registry, built, kfp_server, tmp_path):
    flag, digest = archive_of(built, PROBE)
    pipeline = pipeline_in(f"{registry}/team/x@{digest}")
    save_login(tmp_path, registry, "mistyped")
    message = refusal(try_submit(pipeline, flag))
    assert "the saved login is wrong" in message
    assert "mistyped" not in message
    save_login(tmp_path, "other.example", PASSWORD)
    assert f"docker login {registry}" in refusal(try_submit(pipeline, flag))
    assert not kfp_server.sent("POST")


def test_an_image_target_pushes_its_own_image(registry, built, run, kfp_server):
    program = built("//examples/quickstart:image")
    flags = [f"--host={kfp_server.url}", f"--repository={registry}/q"]
    submitted = Submitted(kfp_server, run(program, "submit", *flags))
    assert "Pushed 2 of 2 layers" in submitted.messages
    assert f"{registry}/q@{archive_of(built, '//examples/quickstart:image')[1]}" in submitted.images


# Refusals


@dsl.container_component
def echo(words: list):
    return dsl.ContainerSpec(image=IMAGE, command=["echo", words])


@dsl.pipeline
def say(words: list = []):  # noqa: B006
    echo(words=words)


def test_refuses_text_that_the_backend_would_change(try_submit, kfp_server):
    changed = ["{{ inputs.x }}", "{{item}}", "{{workflow.name}}", "{{=1+1}}", "$$", "{{$}}"]
    for text in changed:
        for flag in ["--param", "--default"]:
            words = json.dumps([f"a {text} b"])
            assert f"'words' holds '{text}'" in refusal(try_submit(say, f"{flag}=words={words}"))
    assert not kfp_server.sent("POST")
    kept = ["{{ name }}", "{{items}}", "$5", "$(date)", {"a": {"b": 1}}]
    output(
        try_submit(say, '--default=words=["{{ inputs.x }}"]', f"--param=words={json.dumps(kept)}")
    )
    assert "inputs.x" not in json.dumps(list(kfp_server.api.versions.values()))


def test_refuses_ir_that_kubeflow_cannot_run(penstock, compiled, kfp_server):
    @dsl.container_component
    def joined(word: str):
        command = ["echo", dsl.ConcatPlaceholder(["-", word])]
        return dsl.ContainerSpec(image=IMAGE, command=command)

    old = compiled(say)
    old.write_text(old.read_text().replace("schemaVersion: 2.1.0", "schemaVersion: 2.0.0"))
    assert "warning: Kubeflow no longer" in penstock("check", old).stderr
    host = f"--host={kfp_server.url}"
    assert "error: Kubeflow no longer" in refusal(penstock("submit", old, host))
    assert "Concat" in refusal(penstock("submit", compiled(joined), host, "--param=word=a"))
    assert not kfp_server.sent("POST")


def test_checks_the_ir_against_the_servers_version(try_submit, kfp_server):
    @dsl.pipeline
    def retried():
        echo(words=[]).set_retry(1)

    def try_on(version, *flags):
        kfp_server.inject(Reply(200, json.dumps({"tag_name": version}).encode()), "GET", "healthz")
        return try_submit(retried, *flags)

    assert "2.4" in refusal(try_on("2.4.1"))
    output(try_on("unknown"))
    output(try_on("2.4.1", "--kfp=2.17"))

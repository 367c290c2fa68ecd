"""No name in a spec, in IR or in a task's report makes Penstock write or delete out of bounds."""

import json
import os
from pathlib import Path

import pytest

# The program works this far below the test's folder, so that a name which did lead up would still
# end inside that folder, where the test sees it.
DEPTH = 8
NAMES = {
    "dot": ".",
    "parent": "..",
    "up": "../../../../../outside/new",
    "down and up": "a/../../../../../../outside/kept",
    "absolute": "{outside}/kept",
    "slash": "a/b",
    "backslash": "..\\..\\a",
    "NUL": "..\0/a",
    "long": "a" * 5000 + "/../../..",
}


class Grounds:
    """A working directory, with a folder 'outside' in it and at each level above it."""

    def __init__(self, top, penstock):
        self.top, self.program = top, penstock
        self.work = top.joinpath(*"d" * DEPTH)
        self.allowed = self.work / "allowed"
        self.outside = self.work / "outside"
        for folder in [self.work, *self.work.parents[:DEPTH]]:
            (folder / "outside").mkdir(parents=True)
            (folder / "outside/kept").write_text("kept")
            (folder / "outside").chmod(0o555)
        self.allowed.mkdir()

    def save(self, content, name="file.yaml"):
        (self.work / name).write_text(json.dumps(content))
        return name

    def penstock(self, *arguments, status=0):
        """Runs it, and checks that nothing but the folder 'allowed' has changed."""
        before = self._stamps()
        done = self.program(*arguments, cwd=self.work)
        assert self._stamps() == before
        assert done.returncode == status, done.stderr
        return done

    def run(self, file, *flags, status=0):
        done = self.penstock(
            "run", file, "--root", "allowed", "--on-host", "--json", *flags, status=status
        )
        return json.loads(done.stdout) if done.stdout else done.stderr

    def use_and_delete_runs(self):
        for verb in ["show", "logs", "report -o allowed/report.html", "clean", "clean --keep 0"]:
            self.penstock("runs", *verb.split(), "--root", "allowed")
        assert list((self.allowed / "runs").iterdir()) == []

    def _stamps(self):
        paths = [path for path in self.top.rglob("*") if not path.is_relative_to(self.allowed)]
        return {path: os.lstat(path).st_ctime_ns for path in paths}


@pytest.fixture
def grounds(tmp_path, penstock):
    return Grounds(tmp_path, penstock)


@pytest.fixture(params=NAMES)
def name(request, grounds):
    return NAMES[request.param].format(outside=grounds.outside)


def pipeline(script, *arguments, name="step", port="out"):
    """IR of one task, which is tried twice. `name` is also that of its component and executor."""
    container = {"image": "i", "command": ["sh", "-ec", script, *arguments]}
    outputs = {"artifacts": {port: {"artifactType": {"schemaTitle": "system.Artifact"}}}}
    task = {
        "componentRef": {"name": name},
        "taskInfo": {"name": name},
        "cachingOptions": {"enableCache": True},
        "retryPolicy": {"maxRetryCount": 1, "backoffDuration": "0s"},
    }
    return {
        "schemaVersion": "2.1.0",
        "pipelineInfo": {"name": "confined", "displayName": name},
        "deploymentSpec": {"executors": {name: {"container": container}}},
        "components": {name: {"executorLabel": name, "outputDefinitions": outputs}},
        "root": {"dag": {"tasks": {name: task}}},
    }


def spec(name, port="out"):
    command = ["sh", "-ec", 'echo made > "$0"', {"outputPath": port}]
    return {
        "name": name,
        "outputs": [{"name": port, "type": "Dataset"}],
        "implementation": {"container": {"image": "i", "command": command}},
    }


OUT = "{{$.outputs.artifacts['out'].path}}"
WRITE_AND_FAIL_ONCE = 'echo made > "$0"; test "$KFP_RETRY_INDEX" = 1'


def test_names_of_a_task_component_and_executor(name, grounds):
    result = grounds.run(grounds.save(pipeline(WRITE_AND_FAIL_ONCE, OUT, name=name)))

    (task,) = result["tasks"]
    tasks = grounds.allowed / "runs" / result["run"] / "tasks"
    assert task["attempts"] == 2
    assert Path(task["log"]).resolve().parent == tasks
    assert Path(task["outputs"]["out"]).resolve().parent.parent == tasks
    grounds.use_and_delete_runs()


@pytest.mark.parametrize("kind", ["artifacts", "parameters"])
def test_name_of_an_output(kind, name, grounds):
    field = {"artifacts": "path", "parameters": "output_file"}[kind]
    ir = pipeline(WRITE_AND_FAIL_ONCE, f"{{{{$.outputs.{kind}['{name}'].{field}}}}}", port=name)
    if kind == "parameters":
        ir["components"]["step"]["outputDefinitions"] = {kind: {name: {"parameterType": "STRING"}}}
    result = grounds.run(grounds.save(ir))

    (file,) = grounds.allowed.glob(f"runs/{result['run']}/tasks/0001-step/*")
    assert file.read_text() == "made\n"
    grounds.use_and_delete_runs()


def test_name_of_a_pipeline(name, grounds):
    ir = pipeline("true")
    ir["pipelineInfo"]["name"] = name
    assert "pipeline name" in grounds.run(grounds.save(ir), status=1)
    assert list(grounds.allowed.iterdir()) == []


def test_names_in_a_spec(name, grounds):
    file = grounds.save(spec(f"{name}x", port=f"{name}x"))
    (output,) = grounds.run(file)["outputs"].values()

    assert Path(output).resolve().is_relative_to(grounds.allowed)
    assert Path(output).read_text() == "made\n"
    grounds.use_and_delete_runs()


@pytest.mark.parametrize("kind", ["spec", "IR"])
def test_generate_takes_no_file_name_from_the_content(kind, name, grounds):
    content = spec(f"{name}x", f"{name}x") if kind == "spec" else pipeline("true", name=name)
    grounds.penstock("generate", grounds.save(content), "--out", "allowed")
    assert sorted(path.name for path in grounds.allowed.iterdir()) == ["file.h", "file.stub.h"]


@pytest.mark.parametrize("stem", ["../outside/new", "{outside}/new"])
def test_generate_refuses_a_stem_that_is_a_path(stem, grounds):
    flags = ["--out", "allowed", "--stem", stem.format(outside=grounds.outside)]
    done = grounds.penstock("generate", grounds.save(spec("step")), *flags, status=1)
    assert "a header cannot be named" in done.stderr


@pytest.mark.parametrize(
    "uri", ["outside", "{outside}/kept", "file://{outside}", "allowed/runs/../../outside"]
)
def test_an_artifact_that_a_task_reports_elsewhere_is_never_deleted(uri, grounds):
    item = {"name": "../../outside/kept", "uri": uri.format(outside=grounds.outside)}
    report = {"artifacts": {"out": {"artifacts": [item]}, item["name"]: {"artifacts": [item]}}}
    script = 'echo "$1" > "$0"; test "$KFP_RETRY_INDEX" = 1'
    file = grounds.save(pipeline(script, "{{$.outputs.output_file}}", json.dumps(report)))

    for state in ["SUCCEEDED", "CACHED"]:
        (task,) = grounds.run(file)["tasks"]
        assert task["state"] == state
        assert Path(task["outputs"]["out"]).resolve().is_relative_to(grounds.outside)
    grounds.use_and_delete_runs()


def test_an_imported_artifact_is_never_deleted(grounds):
    ir = pipeline("true")
    importer = {"artifactUri": {"constant": "outside"}}
    ir["deploymentSpec"]["executors"]["step"] = {"importer": importer}
    (task,) = grounds.run(grounds.save(ir))["tasks"]

    assert task["outputs"]["out"] == str(grounds.outside)
    grounds.use_and_delete_runs()


@pytest.mark.parametrize("place", [OUT, "{{$.workspace_path}}/link"])
def test_a_retry_and_a_deletion_follow_no_link(place, grounds):
    script = 'ln -sfn "$1" "$0"; test "$KFP_RETRY_INDEX" = 1'
    (task,) = grounds.run(grounds.save(pipeline(script, place, str(grounds.outside))))["tasks"]

    assert task["attempts"] == 2
    grounds.use_and_delete_runs()


@pytest.mark.parametrize("run_id", ["..", "../../outside", "{outside}", "{id}/../../../outside"])
def test_a_run_is_only_one_that_the_store_lists(run_id, grounds):
    file = grounds.save(pipeline("true"))
    run_id = run_id.format(outside=grounds.outside, id=grounds.run(file)["run"])

    assert "there is no run" in grounds.run(file, "--resume", run_id, status=1)
    for verb in ["delete", "report"]:
        done = grounds.penstock("runs", verb, run_id, "--root", "allowed", status=1)
        assert "there is no run" in done.stderr

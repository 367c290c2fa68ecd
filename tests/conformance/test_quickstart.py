"""The quickstart on public tables, with its logs in TensorBoard and its IR in the Python SDK."""

import json
import math
import re
from pathlib import Path

import pytest
import yaml
from google.protobuf import json_format
from kfp import components
from kfp.pipeline_spec import pipeline_spec_pb2
from tensorboard_server import READERS, poll, serve


@pytest.fixture
def quickstart(built, run):
    return lambda *arguments: run(built("//examples/quickstart"), *arguments)


@pytest.fixture
def train(quickstart, shared):
    def run_on(table, label):
        data = shared / "data" / table
        return quickstart("run", "--param", f"data={data}", "--param", f"label={label}", "--json")

    return run_on


def outputs(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["outputs"]


@pytest.mark.parametrize(
    ("table", "label", "classes", "least"),
    [
        ("penguins.csv", "species", ["Adelie", "Chinstrap", "Gentoo"], 0.9),
        # Always answering 0 gets 0.77.
        ("chicago_taxi.csv", "big_tipper", ["0", "1"], 0.85),
    ],
)
def test_learns_a_public_table(train, table, label, classes, least):
    result = outputs(train(table, label))
    assert least <= result["accuracy"] <= 1
    model = json.loads(Path(result["model"]).read_text())
    assert sorted(model["classes"]) == classes
    assert label not in model["features"]


def test_a_wrong_label_gets_the_columns(train):
    result = train("penguins.csv", "specie")
    assert result.returncode == 1
    assert "no column is named 'specie'; the columns are 'species', 'island'," in result.stderr


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("state", ["SUCCEEDED", "CACHED"])
def test_tensorboard_serves_the_loss_curves(train, reader, state):
    result = train("penguins.csv", "species")
    if state == "CACHED":
        result = train("penguins.csv", "species")
    tasks = json.loads(result.stdout)["tasks"]
    assert [task["state"] for task in tasks if task["name"] == "train-model"] == [state] * 3
    logs = outputs(result)["logs"]
    with serve(logs, reader) as tensorboard:
        curves = poll(tensorboard.curves, lambda found: sum(map(len, found.values())) == 6 * 200)
    assert set(curves) == {
        (f"rate={rate}", f"loss/{rows}")
        for rate in ["0.01", "0.1", "1"]
        for rows in ["train", "validation"]
    }
    for curve in curves.values():
        steps, losses = zip(*curve, strict=True)
        assert steps == tuple(range(200))
        assert losses[0] == pytest.approx(math.log(3))
        assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize("reader", READERS)
def test_tensorboard_serves_the_sweep(train, reader):
    logs = outputs(train("penguins.csv", "species"))["logs"]
    request = {"allowedStatuses": ["STATUS_SUCCESS"], "sliceSize": 10}
    with serve(logs, reader) as tensorboard:
        poll(tensorboard.curves, lambda found: sum(map(len, found.values())) == 6 * 200)
        groups = poll(
            lambda: tensorboard.get("hparams/session_groups", request=json.dumps(request)),
            lambda found: len(found["sessionGroups"]) == 3,
        )["sessionGroups"]
    assert sorted(group["hparams"]["rate"] for group in groups) == [0.01, 0.1, 1]
    for group in groups:
        assert group["hparams"]["epochs"] == 200
        tags = {metric["name"]["tag"] for metric in group["metricValues"]}
        assert tags == {"loss/train", "loss/validation"}


def test_the_report_has_the_curves_once_and_the_confusion_matrix(train, quickstart, tmp_path):
    accuracy = outputs(train("chicago_taxi.csv", "big_tipper"))["accuracy"]
    assert quickstart("runs", "report", "-o", "report.html").returncode == 0
    report = (tmp_path / "report.html").read_text()
    assert report.count("<b>loss/train</b>") == report.count("<b>loss/validation</b>") == 1
    counts = [int(count) for count in re.findall(r'--share:\d+%">(\d+)', report)]
    assert len(counts) == 4
    assert (counts[0] + counts[3]) / sum(counts) == pytest.approx(accuracy)


def test_the_python_sdk_loads_the_ir(quickstart, tmp_path):
    result = quickstart("compile", "-o", "quickstart.yaml")
    assert result.returncode == 0, result.stderr
    path = tmp_path / "quickstart.yaml"

    document, platform = yaml.safe_load_all(path.read_text())
    json_format.ParseDict(platform, pipeline_spec_pb2.PlatformSpec())
    spec = json_format.ParseDict(document, pipeline_spec_pb2.PipelineSpec())
    assert spec.schema_version == "2.1.0"
    # The schema has this part as a Struct, which takes any key.
    json_format.ParseDict(document["deploymentSpec"], pipeline_spec_pb2.PipelineDeploymentConfig())

    interface = components.load_component_from_file(str(path)).component_spec
    assert set(interface.inputs) == {"data", "label", "rates", "min_accuracy"}
    assert interface.inputs["rates"].default == [0.01, 0.1, 1.0]
    assert set(interface.outputs) == {"accuracy", "model", "fitted", "logs"}

"""The ready components can stand in for the public ones of the same names."""

import json
from pathlib import Path

import pytest
import yaml

COMPONENTS = Path(__file__).parents[2] / "components"
PUBLIC = {
    "tensorboard/tensorboard.yaml": "tensorboard.yaml",
    "watson/train.yaml": "watson_train.yaml",
}


@pytest.fixture
def both(shared):
    return lambda ours: [COMPONENTS / ours, shared / "cases/components" / PUBLIC[ours]]


def interface(path):
    spec = yaml.safe_load(path.read_text())
    inputs = [(port["name"], port.get("default")) for port in spec["inputs"]]
    return spec["name"], inputs, [port["name"] for port in spec["outputs"]]


@pytest.mark.parametrize("component", PUBLIC)
def test_has_the_same_interface(both, component):
    ours, public = map(interface, both(component))
    assert ours == public


def test_watson_has_the_same_container(both):
    ours, public = (yaml.safe_load(path.read_text()) for path in both("watson/train.yaml"))
    assert ours["implementation"] == public["implementation"]


def test_tensorboard_describes_the_same_viewer(both, penstock):
    def viewer(path):
        result = penstock("run", path, "--on-host", "--param", "log_dir_uri=gs://b/logs", "--json")
        assert result.returncode == 0, result.stderr
        metadata = json.loads(result.stdout)["outputs"]["mlpipeline_ui_metadata"]
        return json.loads(Path(metadata).read_text())

    ours, public = map(viewer, both("tensorboard/tensorboard.yaml"))
    assert ours == public

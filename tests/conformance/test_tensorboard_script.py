"""The TensorBoard component's script agrees with Python's JSON parser, here and under BusyBox."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest
import yaml

SPEC = Path(__file__).parents[2] / "components/tensorboard/tensorboard.yaml"
COMMAND = yaml.safe_load(SPEC.read_text())["implementation"]["container"]["command"]
ASCII = "".join(map(chr, range(1, 128)))


@pytest.fixture(params=["host", "busybox"])
def script(request, run, tmp_path):
    path = os.environ["PATH"]
    if request.param == "busybox":
        busybox = shutil.which("busybox")
        assert busybox, "install BusyBox"
        path = str(tmp_path)
        for tool in ["sh", "awk", "mkdir", "dirname"]:
            (tmp_path / tool).symlink_to(busybox)
    return lambda *inputs: run(*COMMAND, *inputs, "a/uri", "b/viewer", env={"PATH": path})


@pytest.mark.parametrize(
    "text",
    ["", "0", "1e3", "-n", "gs://b/é損", 'it\'s "x"\\', "\\n%s&`id`$HOME", "a\n\n", ASCII],
)
def test_text_stays_text(script, tmp_path, text):
    template = {text: [text, -1.5e-9, None, {}]}
    result = script(text, text, json.dumps(template, indent=1, ensure_ascii=False))
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "a/uri").read_bytes() == text.encode()
    assert json.loads((tmp_path / "b/viewer").read_text()) == {
        "outputs": [
            {"type": "tensorboard", "source": text, "image": text, "pod_template_spec": template}
        ]
    }


def is_json_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def test_takes_a_template_only_if_it_is_a_json_object(script):
    valid = r'{"a": [1, -0.5e+3, [], {"b\\": "\"\u00e9\/"}], "": {"c": [true, null]}}'
    templates = [valid, "[]", "7", '"x"', "{} {}", "{'a': 1}", '{"a": "\n"}', '{"a": 01}']
    generator = random.Random(1)
    for _ in range(200):
        at = generator.randrange(len(valid))
        insert = generator.choice(["", *'{}[]",:\\01-.eu \n\x01'])
        templates.append(valid[:at] + insert + valid[at + generator.randrange(2) :])
    for template in templates:
        result = script("logs", "", template)
        assert (result.returncode == 0) == is_json_object(template), template
        assert ("'Pod Template Spec'" in result.stderr) != is_json_object(template)

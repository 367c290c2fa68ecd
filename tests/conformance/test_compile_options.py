"""The options of `penstock compile`, against the same options of the Python SDK."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def"

import pytest
import yaml
from kfp import compiler, dsl
from kfp.compiler.compiler_utils import KubernetesManifestOptions


@dsl.container_component
def step(text: str, count: int):
    return dsl.ContainerSpec(image="i", command=["sh", "-c", "a\n\n---\nb\n"], args=[text, count])


@dsl.pipeline(name="first", pipeline_config=dsl.PipelineConfig(active_deadline_seconds=9))
def pipeline(text: str, count: int = 1):
    step(text=text, count=count)


def documents(path):
    return list(yaml.safe_load_all(path.read_text()))


@pytest.fixture
def plain(tmp_path):
    compiler.Compiler().compile(pipeline, str(tmp_path / "plain.yaml"))
    return tmp_path / "plain.yaml"


def test_overrides_and_manifests_equal_pythons(penstock, plain, tmp_path):
    compiler.Compiler().compile(
        pipeline,
        str(tmp_path / "python.yaml"),
        pipeline_name="second",
        pipeline_parameters={"text": "a=1.10", "count": 7},
        kubernetes_manifest_format=True,
        kubernetes_manifest_options=KubernetesManifestOptions(
            pipeline_name="second", pipeline_version_name="v2", include_pipeline_manifest=True
        ),
    )
    flags = ["--name", "second", "--default", "text=a=1.10", "--default", "count=7"]
    result = penstock("compile", plain, "-o", "ours.yaml", "--manifests", "v2", *flags)
    assert result.returncode == 0, result.stderr
    expected = documents(tmp_path / "python.yaml")
    # Python leaves a required input required, so that its new default has no effect.
    inputs = expected[1]["spec"]["pipelineSpec"]["root"]["inputDefinitions"]["parameters"]
    inputs["text"]["isOptional"] = True
    assert documents(tmp_path / "ours.yaml") == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--name", "Not Valid"], "'Not Valid'"),
        (["--default", "cuont=1"], "did you mean 'count'?"),
        (["--default", "count=1.5"], "NUMBER_INTEGER"),
        (["--default", "count"], "NAME=VALUE"),
        (["--manifests", "V 2"], "no name for a Kubernetes object"),
    ],
)
def test_refuses_bad_options(penstock, plain, tmp_path, flags, message):
    result = penstock("compile", plain, "-o", "ours.yaml", *flags)
    assert result.returncode == 1
    assert message in result.stderr
    assert not (tmp_path / "ours.yaml").exists()

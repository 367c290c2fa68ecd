"""`submit` and schedules check a --param against its struct, and the Python SDK takes such IR."""

import kfp
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:This client only works")

SPEC = """
name: Show
types:
  Optimizer: {enum: [sgd, adam]}
  Trial: {rate: Float, layers: {type: Integer, default: 2}, optimizer: Optimizer}
inputs: [{name: trials, type: 'List[Trial]', description: What to try.}]
implementation:
  container: {image: 'registry.example/show:1', command: [echo, {inputValue: trials}]}
"""
SCHEDULE = ["--every", "1h"]


@pytest.fixture(params=["spec", "ir"])
def file(request, penstock, tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC)
    assert penstock("compile", "spec.yaml", "-o", "ir.yaml").returncode == 0
    return tmp_path / f"{request.param}.yaml"


@pytest.fixture
def submit(penstock, kfp_server, file):
    def with_trials(value, *flags):
        return penstock("submit", file, "--host", kfp_server.url, f"--param=trials={value}", *flags)

    return with_trials


def test_nothing_is_started_with_a_bad_value(submit, kfp_server):
    for flags in [[], SCHEDULE]:
        result = submit('[{"rate": 1, "optimizer": "adm"}]', *flags)
        assert result.returncode == 1
        assert "trials[0].optimizer: 'adm' is not one of sgd, adam" in result.stderr
    python = kfp.Client(host=kfp_server.url)
    assert not python.list_runs().runs
    assert not python.list_recurring_runs().recurring_runs


def test_the_server_gets_the_defaults_of_fields(submit, kfp_server):
    for flags in [[], SCHEDULE]:
        result = submit('[{"rate": 0.5, "optimizer": "sgd"}]', *flags)
        assert result.returncode == 0, result.stderr
    python = kfp.Client(host=kfp_server.url)
    for started in python.list_runs().runs + python.list_recurring_runs().recurring_runs:
        assert started.runtime_config.parameters == {
            "trials": [{"rate": 0.5, "layers": 2, "optimizer": "sgd"}]
        }


@pytest.mark.parametrize("file", ["ir"], indirect=True)
def test_the_python_sdk_sees_a_plain_list(file):
    component = kfp.components.load_component_from_file(str(file))
    assert component.component_spec.inputs["trials"].type == "List"


def test_a_file_and_a_field_reach_the_server(penstock, kfp_server, file, tmp_path):
    (tmp_path / "sweep.yaml").write_text("trials:\n- {rate: 1e-3, optimizer: sgd}\n")
    given = ["--params", "sweep.yaml", "--param", "trials[0].layers=5"]
    for flags in [[], SCHEDULE]:
        result = penstock("submit", file, "--host", kfp_server.url, *given, *flags)
        assert result.returncode == 0, result.stderr
    python = kfp.Client(host=kfp_server.url)
    (run,), (schedule,) = python.list_runs().runs, python.list_recurring_runs().recurring_runs
    for started in [run, schedule]:
        assert started.runtime_config.parameters == {
            "trials": [{"rate": 0.001, "layers": 5, "optimizer": "sgd"}]
        }

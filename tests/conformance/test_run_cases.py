"""`penstock run` on IR that the Python SDK compiled."""

import json
from pathlib import Path

import pytest

CASES = [
    "branch_on_named_output",
    "empty_loop_collects_empty_list",
    "exit_handler_runs_after_failure",
    "loop_item_beside_upstream_output",
    "loop_over_named_output",
    "retry_until_success",
]


@pytest.fixture
def cases(shared):
    return shared / "cases/run"


@pytest.fixture
def expected(cases):
    return json.loads((cases / "expected.json").read_text())


def test_every_case_is_listed(cases, expected):
    assert sorted(path.stem for path in cases.glob("*.yaml")) == sorted(expected) == CASES


@pytest.mark.parametrize("name", CASES)
def test_case_gives_its_expected_result(name, cases, expected, penstock, tmp_path):
    want = expected[name]
    log = tmp_path / "log"
    params = ["--param", f"log={log}"] if "log" in want else []
    done = penstock("run", cases / f"{name}.yaml", "--on-host", "--no-cache", "--json", *params)

    assert done.returncode == (0 if want["state"] == "SUCCEEDED" else 1), done.stderr
    result = json.loads(done.stdout)
    assert result["state"] == want["state"]
    assert result["outputs"] == want.get("outputs", {})
    if "log" in want:
        assert log.read_text() == want["log"]
    logs = [Path(task["log"]) for task in result["tasks"] if "attempts" in task]
    assert logs
    assert all(file.is_file() for file in logs)


def test_a_dry_run_lists_a_loop_of_unknown_length_once(cases, penstock, tmp_path):
    done = penstock("run", cases / "loop_over_named_output.yaml", "--dry-run", "--json")

    tasks = json.loads(done.stdout)["tasks"]
    assert {task["state"] for task in tasks} == {"PLANNED"}
    assert sum("[*]" in task["path"] for task in tasks) == 1
    assert list(tmp_path.iterdir()) == []


def test_all_mistakes_are_refused_before_anything_starts(cases, penstock, tmp_path):
    done = penstock("run", cases / "retry_until_success.yaml", "--param", "logs=x")

    assert done.returncode == 1
    for part in ["did you mean 'log'", "input 'log' is missing", "task 'flaky'", "--on-host"]:
        assert part in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_failure_shows_the_end_of_the_log(cases, penstock):
    done = penstock(
        "run", cases / "retry_until_success.yaml", "--on-host", "--param", "log=no/such/folder"
    )

    assert done.returncode == 1
    assert any(line.startswith("  | ") and "no/such" in line for line in done.stderr.splitlines())
    assert "\x1b" not in done.stderr

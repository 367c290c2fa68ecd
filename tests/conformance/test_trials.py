"""What the command line and the report show of failures that are allowed."""

import json

import pytest

ALLOWED = ["for-loop-1[0]/fit", "for-loop-1[2]/grade"]


@pytest.fixture
def sweep(built, run):
    program = built("//tests/integration/trials:sweep")
    return lambda *flags: run(program, "run", *flags)


def test_a_run_goes_on_and_shows_its_failures(sweep, penstock, tmp_path):
    result = sweep()
    assert result.returncode == 0, result.stderr
    assert "2 failed (2 allowed)" in result.stderr

    shown = json.loads(penstock("runs", "show", "--json").stdout)
    assert (shown["outputs"]["rates"], shown["outputs"]["scores"]) == ([0.5], [0.5])
    assert sorted(it["path"] for it in shown["tasks"] if it.get("failure_is_allowed")) == ALLOWED
    assert penstock("runs", "show").stdout.count("this failure is allowed") == 2
    penstock("runs", "report", "--output", "report.html")
    assert "2 failed (2 allowed)" in (tmp_path / "report.html").read_text()


def test_too_few_results_fail_the_run(sweep):
    result = sweep("--param", "rates=[10, 0]")
    assert result.returncode == 1
    assert "loop 'for-loop-1' has 0 of 2 iterations left, but needs at least 1" in result.stderr

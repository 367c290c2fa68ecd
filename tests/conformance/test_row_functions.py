"""A user's row function in the tasks of a pipeline, and in a program that lacks it."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from analysis_programs import output_of, read_csv


@pytest.fixture(scope="module")
def data(shared):
    return shared / "data/penguins.csv"


@pytest.fixture(scope="module")
def outputs(built, data, tmp_path_factory):
    program = built("//tests/conformance/analysis:apply_own_function")
    flags = [f"--param=data={data}", f"--param=locations={json.dumps([str(data)])}"]
    root = tmp_path_factory.mktemp("runs")
    return json.loads(output_of([program, "run", "--json", "--root", root, *flags]))["outputs"]


def test_the_tasks_of_the_rule_apply_it(outputs, data):
    table = read_csv(data)
    bill = np.hypot(table["bill_length_mm"].to_numpy(), table["bill_depth_mm"].to_numpy())
    expected = (bill - np.nanmean(bill)) / np.nanstd(bill)
    for path in (outputs["whole"], outputs["parts"][0]):
        np.testing.assert_allclose(pq.read_table(path)["bill"].to_numpy(), expected, rtol=1e-9)


def test_the_command_names_what_it_lacks(outputs, data, penstock):
    result = penstock("transform", outputs["fitted"], data, "-o", "out.csv")
    assert result.returncode == 1
    assert "lacks version 1 of the row function 'Hypot'" in result.stderr

"""`penstock validate`, its component and `penstock inspect`, on halves of the taxi table."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from analysis_programs import output_of, read_csv


@pytest.fixture(scope="module")
def taxi(shared):
    return read_csv(shared / "data/chicago_taxi.csv")


def split(table, seed, share=0.5):
    order = np.random.default_rng(seed).permutation(len(table))
    cut = int(share * len(table))
    return table.take(order[:cut]), table.take(order[cut:])


@pytest.fixture(scope="module")
def pipeline(built, tmp_path_factory):
    """pipeline(train, today) fits on one table and checks the other, and returns the run."""
    program = built("//tests/conformance/analysis:fit_and_check")

    def run_pipeline(train, today):
        work = tmp_path_factory.mktemp("run")
        flags = []
        for name, table in {"train": train, "today": today}.items():
            pq.write_table(table, work / f"{name}.parquet")
            flags.append(f"--param={name}={work / name}.parquet")
        return json.loads(output_of([program, "run", "--json", "--root", work / "root", *flags]))

    return run_pipeline


@pytest.fixture(scope="module")
def fitted(pipeline, taxi):
    return pipeline(*split(taxi, 0))["outputs"]["fitted"]


def transformed(run):
    states = [task["state"] for task in run["tasks"] if "transform-data" in task["name"]]
    return states == ["SUCCEEDED"]


def changed(table, column, values, share=1.0):
    """The table with `values` in about that share of the column's rows."""
    chosen = pa.array(np.random.default_rng(1).random(len(table)) < share)
    new = values if share == 1 else pc.if_else(chosen, values, table[column])
    return table.set_column(table.schema.get_field_index(column), column, new)


def with_less_cash(table):
    is_cash = pc.equal(table["payment_type"], "Cash").to_numpy(zero_copy_only=False)
    return table.filter(~is_cash | (np.random.default_rng(1).random(len(table)) < 0.5))


def in_dollars(column):
    return pc.binary_join_element_wise("$", pc.cast(column, pa.string()), "")


# For each fault: how to plant it, the column and kind of its finding, and words of the message.
FAULTS = {
    "lost column": (lambda t: t.drop_columns("trip_miles"), "trip_miles:lost", "no column"),
    "changed type": (lambda t: changed(t, "fare", in_dollars(t["fare"])), "fare:type", "'$"),
    "jump in nulls": (lambda t: changed(t, "fare", None, 0.05), "fare:nulls", "are null"),
    "new token": (
        lambda t: changed(t, "payment_type", "Mobile", 0.01),
        "payment_type:unknown",
        "'Mobile'",
    ),
    "letter case": (
        lambda t: changed(t, "company", pc.utf8_upper(t["company"])),
        "company:unknown",
        "spelled 'Taxi Affiliation Services' in training",
    ),
    "kilometres": (
        lambda t: changed(t, "trip_miles", pc.multiply(t["trip_miles"], 1.609)),
        "trip_miles:drift",
        "have moved",
    ),
    "out of range": (lambda t: changed(t, "fare", -5.0, 0.005), "fare:range", "now -5 to"),
    "shifted mix": (with_less_cash, "payment_type:drift", "['Credit Card'] went from"),
}


@pytest.mark.parametrize("write", [pq.write_table, pyarrow.csv.write_csv])
@pytest.mark.parametrize("fault", FAULTS)
def test_names_a_planted_fault(penstock, fitted, taxi, tmp_path, fault, write):
    plant, expected, words = FAULTS[fault]
    write(plant(split(taxi, 0)[1]), tmp_path / "today")
    result = penstock("validate", fitted, "today", "--json")
    assert result.returncode == 3, result.stderr
    findings = json.loads(result.stdout)["findings"]
    messages = {f"{each['column']}:{each['fault']}": each["message"] for each in findings}
    assert words in messages[expected]
    # Those who pay by card also tip, so a shifted mix rightly shows in other columns.
    if fault != "shifted mix":
        assert {each["column"] for each in findings} == {expected.split(":")[0]}


@pytest.mark.parametrize("seed", range(20))
def test_a_random_split_passes_and_is_transformed(pipeline, taxi, seed):
    run = pipeline(*split(taxi, seed, [0.5, 0.8, 0.99, 0.2, 0.02][seed % 5]))
    assert run["outputs"]["summary"].startswith("no faults in ")
    assert transformed(run)


def test_faulty_data_is_not_transformed(pipeline, taxi):
    train, today = split(taxi, 0)
    run = pipeline(train, today.drop_columns("fare"))
    assert run["outputs"]["summary"].startswith("'fare': lost: ")
    assert "1 fault in 7501 rows" in Path(run["outputs"]["page"]).read_text()
    assert not transformed(run)


def test_flags_decide_the_exit_status(penstock, fitted, taxi, tmp_path):
    pq.write_table(changed(split(taxi, 0)[1], "fare", None, 0.05), tmp_path / "today")

    def status(*flags):
        return penstock("validate", fitted, "today", *flags).returncode

    assert status("--html", "page.html") == 3
    assert "<b>nulls</b>" in (tmp_path / "page.html").read_text()
    assert status("--max-null-change", "0.1") == 0
    assert status("--ignore", "fare:nulls") == 0
    assert status("--max-drift", "10") == 2
    assert status("--html", "today") == 1


def test_the_profile_agrees_with_numpy(penstock, fitted, taxi):
    train, _ = split(taxi, 0)
    inputs = json.loads(penstock("inspect", fitted, "--json").stdout)["inputs"]
    assert [each["name"] for each in inputs] == train.column_names
    for each in inputs:
        column, profile = train[each["name"]], each["profile"]
        assert (profile["rows"], profile["null_rows"]) == (len(column), column.null_count)
        values = column.drop_null().to_numpy()
        if "tokens" in profile:
            counts = [np.sum(values == token) for token in profile["tokens"]]
            assert profile["counts"] == [*counts, len(values) - sum(counts)]
        elif len(values):
            bins = np.searchsorted(profile["cuts"], values, side="right")
            assert profile["counts"] == list(np.bincount(bins, minlength=len(profile["counts"])))
            (low, high), slack = profile["range"], np.ptp(values) / 50
            assert values.min() - slack <= low <= values.min()
            assert values.max() <= high <= values.max() + slack

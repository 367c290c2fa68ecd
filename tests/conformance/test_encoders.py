"""Imputing, target encoding and buckets per key, fitted in shards, against scikit-learn."""

import functools
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from analysis_programs import output_of, read_csv
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, PredefinedSplit
from sklearn.preprocessing import TargetEncoder

close = functools.partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-12)

SHARDS = 3


def taxi(shared):
    table = read_csv(shared / "data/chicago_taxi.csv")
    return {
        "x": table["dropoff_latitude"],
        "n": table["dropoff_community_area"],
        "key": table["company"],
        "flag": pc.greater(table["trip_seconds"], 500),
        "continuous": table["tips"],
        "binary": pc.equal(table["big_tipper"], 1),
    }


def penguins(shared):
    table = read_csv(shared / "data/penguins.csv")
    return {
        "x": table["bill_length_mm"],
        "n": table["flipper_length_mm"],
        "key": pc.if_else(pc.equal(table["sex"], "NA"), None, table["sex"]),
        "flag": pc.greater(table["body_mass_g"], 4000),
        "continuous": pc.fill_null(table["bill_depth_mm"], 17.0),
        "binary": pc.equal(table["species"], "Adelie"),
    }


def generated(_):
    """More rows than a sketch holds, a tie for every mode, NaN, and labels far from 0."""
    random = np.random.default_rng(7)
    rows = 240_000
    missing = np.arange(rows) >= 200_000
    x = random.lognormal(0, 2, rows) * random.choice([-1, 1], rows)
    n = np.arange(rows) % 50 - 7
    return {
        "x": np.where(missing, np.nan, x),
        "n": pa.array(n, mask=missing),
        "key": pa.array([f"é{value}" for value in n], mask=missing),
        "flag": pa.array(n % 2 == 0, mask=missing),
        "continuous": 1e4 + n + random.normal(size=rows),
        "binary": random.random(rows) < (n + 7) / 60,
    }


def values(table, name):
    """As scikit-learn wants a column, with NaN for null."""
    items = [np.nan if item is None else item for item in table[name].to_pylist()]
    return np.array(items, dtype=object if name == "key" else float).reshape(-1, 1)


@pytest.fixture(scope="module", params=[penguins, taxi, generated])
def fit(request, built, shared, tmp_path_factory):
    program = built("//tests/conformance/analysis:encode")
    work = tmp_path_factory.mktemp("encoders")
    table = pa.table(request.param(shared))
    folds = np.zeros(len(table), dtype=int)
    for fold, (_, rows) in enumerate(KFold(5, shuffle=True, random_state=0).split(folds)):
        folds[rows] = fold
    table = table.append_column("fold", pa.array(folds))
    (work / "data").mkdir()
    size = len(table) // SHARDS + 1
    for shard in range(SHARDS):
        pq.write_table(table.slice(shard * size, size), work / f"data/{shard}.parquet")
    locations = f"--param=locations={json.dumps([str(work / 'data')])}"
    run = output_of([program, "run", "--json", "--root", work / "runs", locations])
    outputs = json.loads(run)["outputs"]

    # New rows have no label and no fold, and the last has keys that the fit has not seen.
    new = table.select(["x", "n", "key", "flag"]).slice(0, 5000)
    unseen = [{"x": 1.0, "n": 12345, "key": "unseen", "flag": True}]
    new = pa.concat_tables([new, pa.Table.from_pylist(unseen, new.schema)])
    pq.write_table(new, work / "new.parquet")
    command = [built("//tools:penstock"), "transform", outputs["fitted"], work / "new.parquet"]
    output_of([*command, "-o", work / "out.parquet", "--treat-as", "new"])
    return SimpleNamespace(
        folder=work / "data",
        table=table,
        folds=folds,
        fitted=outputs["fitted"],
        training=pa.concat_tables(pq.read_table(Path(part)) for part in outputs["parts"]),
        new=new,
        new_outputs=pq.read_table(work / "out.parquet"),
    )


@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent"])
@pytest.mark.parametrize("name", ["x", "n"])
def test_imputes_numbers(fit, name, strategy):
    column = values(fit.table, name)
    assert np.isnan(column).any()
    expected = SimpleImputer(strategy=strategy).fit_transform(column)
    close(values(fit.training, f"{name} {strategy}"), expected)


@pytest.mark.parametrize("name", ["key", "flag"])
def test_imputes_text_and_booleans(fit, name):
    assert fit.table[name].null_count > 0
    expected = SimpleImputer(strategy="most_frequent").fit_transform(values(fit.table, name))
    assert fit.training[f"{name} most_frequent"].to_pylist() == expected.ravel().tolist()


def test_clips_at_numpys_quantiles(fit):
    x = values(fit.table, "x")
    close(values(fit.training, "clipped"), np.clip(x, *np.nanquantile(x, [0.013, 0.99])))


@pytest.mark.parametrize("smooth", ["auto", 0, 7.5])
@pytest.mark.parametrize("label", ["continuous", "binary"])
@pytest.mark.parametrize("key", ["key", "n"])
def test_encodes_targets(fit, key, label, smooth):
    peer = TargetEncoder(smooth=smooth, target_type=label, cv=PredefinedSplit(fit.folds))
    output = f"{key} {label} {smooth}"
    expected = peer.fit_transform(values(fit.table, key), values(fit.table, label).ravel())
    close(values(fit.training, output), expected)
    close(values(fit.new_outputs, output), peer.transform(values(fit.new, key)))


def test_buckets_within_each_key(fit):
    x, keys = values(fit.table, "x").ravel(), values(fit.table, "key").ravel()
    expected = np.full(len(x), np.nan)
    for key in set(fit.table["key"].drop_null().to_pylist()):
        rows = (keys == key) & ~np.isnan(x)
        if rows.any():
            boundaries = np.sort(x[rows])[np.arange(1, 4) * rows.sum() // 4]
            expected[rows] = np.searchsorted(boundaries, x[rows], side="right")
    np.testing.assert_array_equal(values(fit.training, "bucket").ravel(), expected)
    assert fit.new_outputs["bucket"][-1].as_py() == -1


def test_a_transform_that_is_not_told_writes_nothing(fit, penstock, tmp_path):
    result = penstock("transform", fit.fitted, fit.folder, "-o", "out.parquet")
    assert result.returncode == 1
    assert "--treat-as training" in result.stderr
    assert not (tmp_path / "out.parquet").exists()


def test_the_command_gives_training_rows_what_the_tasks_gave(fit, penstock, tmp_path):
    result = penstock("transform", fit.fitted, fit.folder, "-o", "a.pq", "--treat-as", "training")
    assert result.returncode == 0, result.stderr
    written = pq.read_table(tmp_path / "a.pq")
    assert written.drop_columns("clipped").equals(fit.training.drop_columns("clipped"))

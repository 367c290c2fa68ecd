"""Dropped, split and flattened taxi trips against NumPy and xxHash, and as XGBoost's input."""

import ctypes
import datetime
import decimal
import sys
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import xgboost
from sklearn.metrics import roc_auc_score

KEY = "trip_start_timestamp"
SLOTS = 1_000_000_007


def in_training(keys):
    """Follows the manual, with the xxHash library that lies beside Python."""
    xxh3 = ctypes.CDLL(f"{sys.base_prefix}/lib/libxxhash.so").XXH3_64bits
    xxh3.restype, xxh3.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]
    texts = [str(key).encode() for key in keys.to_pylist()]
    return np.array([xxh3(text, len(text)) % SLOTS < round(0.8 * SLOTS) for text in texts])


def is_kept(trips):
    return pc.and_(pc.is_valid(trips["tips"]), pc.fill_null(pc.greater(trips["fare"], 0), True))


@pytest.fixture
def csv(shared):
    return shared / "data/chicago_taxi.csv"


@pytest.fixture
def trips(csv):
    return pyarrow.csv.read_csv(csv)


@pytest.fixture
def transform(built, run, csv):
    """transform(input, output, *flags, status=0) applies a fit of the trips, and gives its log."""
    fit = run(built("//tests/conformance:fit_for_trees"), csv, "fitted")
    assert fit.returncode == 0, fit.stderr

    def apply(data, output, *flags, status=0):
        result = run(built("//tools:penstock-transform"), "fitted", data, "-o", output, *flags)
        assert result.returncode == status, result.stderr
        return result.stderr

    return apply


def test_the_parts_and_the_statistics_of_the_first(transform, csv, trips, tmp_path):
    log = transform(csv, "{part}.parquet", "--pass", KEY)
    kept = trips.filter(is_kept(trips))
    assert kept.num_rows < trips.num_rows
    training = in_training(kept[KEY])
    fares = kept["fare"].to_numpy()
    scaled = (fares - np.nanmean(fares[training])) / np.nanstd(fares[training])
    for part, rows in {"train": training, "test": ~training}.items():
        assert f"wrote {rows.sum()} rows to {part}.parquet" in log
        table = pq.read_table(tmp_path / f"{part}.parquet")
        assert table[KEY].to_pylist() == [str(key) for key in kept[KEY].to_numpy()[rows]]
        np.testing.assert_allclose(table["fare"].to_numpy(), scaled[rows], rtol=1e-9)


@pytest.mark.parametrize("stored", [pa.int32(), pa.float64(), pa.decimal128(21, 2), pa.string()])
def test_a_part_does_not_depend_on_the_type_of_its_key(transform, csv, trips, tmp_path, stored):
    typed = trips.set_column(trips.column_names.index(KEY), KEY, trips[KEY].cast(stored))
    pq.write_table(typed, tmp_path / "typed.parquet", row_group_size=4000)
    transform(csv, "a.csv", "--part", "test")
    transform("typed.parquet", "b.csv", "--part", "test")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_xgboost_trains_on_the_table_and_scores_trips_with_no_tips(transform, csv, trips, tmp_path):
    transform(csv, "{part}.parquet", "--float32")
    train, test = (pq.read_table(tmp_path / f"{part}.parquet") for part in ("train", "test"))
    assert set(train.schema.types) == {pa.float32()}
    matrix = xgboost.DMatrix(train.drop_columns("label"), label=train["label"].to_numpy())
    assert matrix.feature_names[:5] == ["fare", "miles__1_", "latitude", "hour", "payment_0"]
    nulls = sum(column.null_count for column in train.drop_columns("label").columns)
    assert nulls > 0
    assert matrix.num_nonmissing() == matrix.num_row() * matrix.num_col() - nulls
    model = xgboost.train({"objective": "binary:logistic", "nthread": 1}, matrix, 10)
    scores = model.predict(xgboost.DMatrix(test.drop_columns("label")))
    assert roc_auc_score(test["label"].to_numpy(), scores) > 0.9

    pq.write_table(trips.filter(is_kept(trips)).drop_columns("tips"), tmp_path / "new.parquet")
    error = transform("new.parquet", "new.csv", status=1)
    assert "the output 'label' (--without) and drop no rows (--all-rows)" in error
    way_out = ["--without", "label", "--all-rows"]
    transform("new.parquet", "new.csv", *way_out, "--part", "test", "--float32")
    served = xgboost.DMatrix(pyarrow.csv.read_csv(tmp_path / "new.csv"))
    np.testing.assert_array_equal(model.predict(served), scores)


def test_passed_columns_keep_their_types_and_values(transform, trips, tmp_path):
    rows = range(trips.num_rows)
    start = datetime.datetime(2024, 3, 10)
    ids = {
        "large": pa.array([2**64 - 1 - i for i in rows], pa.uint64()),
        "small": pa.array([i if i % 7 else None for i in rows], pa.int16()),
        "single": pa.array([i / 3 for i in rows], pa.float32()),
        "price": pa.array([decimal.Decimal(i) / 4 for i in rows], pa.decimal128(30, 4)),
        "uuid": pa.array([uuid.UUID(int=3**78 + i).bytes for i in rows], pa.uuid()),
        "bytes": pa.array([b"\xff" * (i % 3) for i in rows]),
        "at": pa.array(rows, pa.timestamp("ns", "Asia/Tokyo")),
        "day": pa.array([start.date() + datetime.timedelta(i) for i in rows]),
        "coded": pa.array([f"c{i // 10}" for i in rows]).dictionary_encode(),
        "point": pa.array([{"x": i, "tags": ["a"] * (i % 3)} if i % 5 else None for i in rows]),
        "map": pa.array([[("k", i)] for i in rows], pa.map_(pa.string(), pa.int32())),
        "nothing": pa.nulls(trips.num_rows),
    }
    for name, values in ids.items():
        trips = trips.append_column(name, values)
    pq.write_table(trips, tmp_path / "in.parquet", row_group_size=4000)
    flags = [f"--pass={name}" for name in ids]
    transform("in.parquet", "out.parquet", *flags)
    transform("in.parquet", "one.parquet", *flags, "--jobs", "1")
    assert (tmp_path / "out.parquet").read_bytes() == (tmp_path / "one.parquet").read_bytes()

    expected = pq.read_table(tmp_path / "in.parquet").filter(is_kept(trips))
    result = pq.read_table(tmp_path / "out.parquet")
    for name in ids:
        assert result[name].type == expected[name].type
        plain = pa.string() if name == "coded" else result[name].type
        assert result[name].cast(plain).equals(expected[name].cast(plain)), name


def test_parts_are_not_written_into_their_own_input(transform, trips, tmp_path):
    (tmp_path / "trips").mkdir()
    pq.write_table(trips, tmp_path / "trips/all.parquet")
    assert "must not be written into it" in transform("trips", "trips/{part}.csv", status=1)

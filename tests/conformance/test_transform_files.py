"""`penstock transform` exchanges files with PyArrow, Polars and DuckDB."""

import gzip

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from analysis_programs import read_csv

ROWS = 150_000


@pytest.fixture
def copy(built, run, penstock, tmp_path):
    """copy(model, source, output, *flags) copies the columns that `model` has."""

    def copy_table(model, source, output, *flags):
        saved = run(built("//tests/conformance:save_copier"), model, "copier")
        assert saved.returncode == 0, saved.stderr
        result = penstock("transform", "copier", source, "-o", output, *flags)
        assert result.returncode == 0, result.stderr
        return tmp_path / output

    return copy_table


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(1)

    def with_nulls(values):
        return pa.array(values, mask=random.random(ROWS) < 0.2)

    return pa.table(
        {
            "number": with_nulls(random.normal(size=ROWS)),
            "wide": random.integers(-(2**63), 2**63, ROWS),
            "narrow": with_nulls(random.integers(0, 9, ROWS)),
            "constant": np.ones(ROWS),
            "flag": with_nulls(random.random(ROWS) < 0.5),
            "few": with_nulls(random.choice(["a", "", 'é,"\n'], ROWS)),
            "many": with_nulls([f"token {n:020}" for n in random.integers(0, 10**6, ROWS)]),
            "list": [[None, [], [n, None]][n % 3] for n in range(ROWS)],
        }
    )


def write_duckdb(table, path, version):
    duckdb.from_arrow(table).query("t", f"COPY t TO '{path}' (PARQUET_VERSION {version})")


WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(table, path, row_group_size=100_000),
    "pyarrow 1.0": lambda table, path: pq.write_table(table, path, version="1.0"),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(path),
    "duckdb": lambda table, path: write_duckdb(table, path, "V1"),
    "duckdb v2": lambda table, path: write_duckdb(table, path, "V2"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_parquet(writer, table, copy, tmp_path):
    WRITERS[writer](table, tmp_path / "in.parquet")
    output = copy("in.parquet", "in.parquet", "out.parquet")
    for read in (
        pq.read_table(output),
        pl.read_parquet(output).to_arrow(),
        duckdb.read_parquet(str(output)).to_arrow_table(),
    ):
        assert read.cast(table.schema).equals(table)


def test_polars_reads_our_csv(table, copy, tmp_path):
    expected = pl.from_arrow(table)
    expected.write_parquet(tmp_path / "in.parquet")
    output = copy("in.parquet", "in.parquet", "out.csv")
    read = pl.read_csv(output, schema=expected.schema | {"list": pl.String})
    assert read.with_columns(pl.col("list").str.json_decode(pl.List(pl.Int64))).equals(expected)


@pytest.mark.parametrize("name", ["penguins.csv", "chicago_taxi.csv"])
def test_public_tables(name, shared, copy, tmp_path):
    source = shared / "data" / name
    expected = read_csv(source)
    assert pq.read_table(copy(source, source, "out.parquet")).cast(expected.schema).equals(expected)

    text = pl.from_arrow(expected).write_csv(
        separator=";", decimal_comma=True, line_terminator="\r\n"
    )
    (tmp_path / "saved.csv.gz").write_bytes(gzip.compress(f"Title\r\n{text}".encode("utf-16")))
    flags = ["--separator=;", "--decimal-mark=,", "--encoding=UTF-16", "--skip-rows=1"]
    output = copy(source, "saved.csv.gz", "out.parquet", *flags)
    assert pq.read_table(output).cast(expected.schema).equals(expected)


LARGE_WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(table, path, row_group_size=len(table)),
    "pyarrow v2": lambda table, path: pq.write_table(
        table, path, row_group_size=len(table), data_page_version="2.0", use_dictionary=["few"]
    ),
    "polars zstd": lambda table, path: pl.from_arrow(table).write_parquet(
        path, row_group_size=len(table)
    ),
    "polars snappy": lambda table, path: pl.from_arrow(table).write_parquet(
        path, row_group_size=len(table), compression="snappy"
    ),
    "duckdb": lambda table, path: duckdb.from_arrow(table).query(
        "t", f"COPY t TO '{path}' (ROW_GROUP_SIZE {2 * len(table)})"
    ),
}


@pytest.mark.parametrize("writer", LARGE_WRITERS)
def test_a_large_row_group_is_sliced_and_filters_trust_our_bounds(writer, table, copy, tmp_path):
    large = pa.concat_tables([table.drop_columns(["flag", "list"])] * 4)
    rows = np.arange(len(large))
    large = large.append_column("late", pa.array(rows, mask=rows < 300_000))
    LARGE_WRITERS[writer](large, tmp_path / "in.parquet")
    assert pq.read_metadata(tmp_path / "in.parquet").num_row_groups == 1
    output = copy("in.parquet", "in.parquet", "out.parquet")
    assert pq.read_metadata(output).num_row_groups == 3
    assert pq.read_table(output).cast(large.schema).equals(large)
    found = duckdb.read_parquet(str(output)).filter("late IN (300000, 599999)").select("late")
    assert found.fetchall() == [(300_000,), (599_999,)]
    assert len(pl.scan_parquet(output).filter(pl.col("late").is_null()).collect()) == 300_000

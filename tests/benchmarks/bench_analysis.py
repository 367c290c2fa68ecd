"""Fitting, transforming and serving a click log, beside Polars and DuckDB on 2 threads.

The workload and the peers' fits are in the folder `bench` of the public files.
"""

import hashlib
import importlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from harness import CHECKOUT, Report, build, measure, size

SHARED = Path(os.environ.get("PENSTOCK_SHARED", CHECKOUT.parent / "shared")).resolve() / "bench"
sys.path.append(str(SHARED))
peers = importlib.import_module("analysis_peers")

POLARS = Path(__file__).with_name("polars_features.py")
ROUNDS = 3
ROWS = 5_000_000
AS_ONE_ROW_GROUP = """
import sys, pyarrow.parquet as pq
table = pq.read_table(sys.argv[1])
pq.write_table(table, sys.argv[2], row_group_size=table.num_rows, compression="snappy")
"""


def fit_polars_csv(path: str) -> object:
    """Reads the file once into memory, and then runs the same queries as for Parquet."""
    import polars as pl

    schema = dict.fromkeys(peers.FLOATS, pl.Float64) | dict.fromkeys(peers.STRINGS, pl.String)
    table = pl.read_csv(path, schema=schema)
    with mock.patch.object(pl, "scan_parquet", return_value=table.lazy()):
        return peers.fit_polars(path)


# A peer's process imports this file again, and so finds it.
peers.PEERS["polars_csv"] = ("polars", fit_polars_csv)


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def cost(*command: object) -> Cost:
    seconds, _, kib = map(float, measure(*command).output.split())
    return Cost(seconds, kib / 1024)


def best(runs: list[Any]) -> tuple[float, float]:
    return min(run.seconds for run in runs), max(run.peak_mib for run in runs)


def make_table(folder: Path, rows: int, *options: object) -> Path:
    table = folder / f"{rows}.parquet"
    measure(sys.executable, "-B", SHARED / "analysis_workload.py", table, "--rows", rows, *options)
    return table


def saved_fit(folder: Path) -> object:
    def numbers(name: str) -> list[float]:
        return [float(line) for line in (folder / name).read_text().split()]

    return peers.Fit(
        means=[numbers(f"mean{i}")[0] for i in range(len(peers.FLOATS))],
        deviations=[numbers(f"deviation{i}")[0] for i in range(len(peers.FLOATS))],
        boundaries=[numbers(f"boundaries{i}") for i in range(len(peers.BUCKETED))],
        score_range=numbers("low") + numbers("high"),
        vocabulary_digests=[
            hashlib.sha256((folder / f"vocabulary{i}").read_bytes()).hexdigest()
            for i in range(len(peers.STRINGS))
        ],
    )


def fitting(report: Report, program: Path, table: Path, folder: Path) -> float:
    """Returns the peak memory of the fit."""
    rivals = ("polars", "duckdb", "decode")
    tenth = make_table(folder, ROWS // 10)
    runs: dict[str, list[Any]] = {name: [] for name in ("tenth", "ours", *rivals)}
    # In turns, so that a change in the machine's load meets all.
    for _ in range(ROUNDS):
        runs["tenth"].append(cost(program, "fit", tenth, folder))
        runs["ours"].append(cost(program, "fit", table, folder))
        for peer in rivals:
            runs[peer].append(peers.measure_in_new_process(peer, str(table)))
    fit = saved_fit(folder)
    for peer in ("polars", "duckdb"):
        peers.check_agreement(fit, runs[peer][0].fit)

    seconds, mib = best(runs["ours"])
    polars_seconds, polars_mib = best(runs["polars"])
    duckdb_seconds, duckdb_mib = best(runs["duckdb"])
    report.beside("Fit", seconds, "Polars", polars_seconds, at_most=1 / 2)
    report.beside("Fit", seconds, "DuckDB", duckdb_seconds)
    report.beside("Fit", seconds, "PyArrow only decoding", best(runs["decode"])[0])
    report.beside("… memory", mib, "Polars", polars_mib, size)
    report.beside("… memory", mib, "DuckDB", duckdb_mib, size)
    report.limit("Memory of the fit, beside Polars", mib / polars_mib, 1)
    report.limit("Fit, beside a tenth of the rows", seconds / best(runs["tenth"])[0], 11)
    report.limit("Worst rank error of a boundary", peers.worst_rank_error(str(table), fit), 1 / 101)
    return mib


def race(program: Path, peer: str, table: Path, folder: Path) -> tuple[Cost, Cost]:
    """Fits in turns with `peer`, checks that the results agree, and returns both costs."""
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(cost(program, "fit", table, folder))
        theirs.append(peers.measure_in_new_process(peer, str(table)))
    peers.check_agreement(saved_fit(folder), theirs[0].fit)
    return Cost(*best(ours)), Cost(*best(theirs))


def fitting_one_row_group(report: Report, program: Path, table: Path, folder: Path) -> None:
    whole = folder / "one_row_group.parquet"
    measure(sys.executable, "-c", AS_ONE_ROW_GROUP, table, whole)
    ours, polars = race(program, "polars", whole, folder)
    report.beside("Fit of one row group", ours.seconds, "Polars", polars.seconds, at_most=1 / 2)
    error = peers.worst_rank_error(str(whole), saved_fit(folder))
    report.limit("Worst rank error in one row group", error, 1 / 101)


def fitting_csv(report: Report, program: Path, csv: Path, folder: Path, parquet_mib: float) -> None:
    ours, polars = race(program, "polars_csv", csv, folder)
    what = f"Fit of {csv.stat().st_size >> 20} MiB of CSV"
    report.beside(what, ours.seconds, "Polars", polars.seconds, at_most=1 / 1.2)
    report.beside("… memory", ours.peak_mib, "Polars", polars.peak_mib, size)
    # The vocabularies take most of both, and the rows must take none.
    report.limit("Memory of the fit of CSV, beside Parquet", ours.peak_mib / parquet_mib, 1.2)


def applying(report: Report, program: Path, table: Path, folder: Path) -> None:
    def polars(job: str) -> Cost:
        return cost(sys.executable, "-B", POLARS, job, table, folder)

    measure(program, "features", table, folder)
    rounds = [
        (cost(program, "transform", table, folder), polars("transform")) for _ in range(ROUNDS)
    ]
    measure(sys.executable, "-B", POLARS, "compare", table, folder)
    (seconds, mib), (polars_seconds, polars_mib) = (
        best(list(x)) for x in zip(*rounds, strict=True)
    )
    report.beside("Transform", seconds, "Polars", polars_seconds, at_most=1 / 1.2)
    report.beside("… memory", mib, "Polars", polars_mib, size)
    ours, theirs = ((folder / f"{name}.parquet").stat().st_size for name in ("ours", "polars"))
    report.beside("… output", ours / 2**20, "Polars", theirs / 2**20, size)


def serving(report: Report, table: Path, folder: Path) -> None:
    """Uses the fitted transform that `applying` leaves in the folder."""
    expected = measure(sys.executable, "-B", POLARS, "requests", table, folder).output.split()
    program = build("//tests/benchmarks:serve_clicks")
    ours, plain, *means = map(float, measure(program, folder).output.split())
    # No comparison with NaN is true, so the check asks for agreement and not for a difference.
    agree = [abs(a - float(b)) <= 1e-9 for a, b in zip(means, expected, strict=True)]
    if not agree or not all(agree):
        sys.exit("the served rows differ from those of Polars")
    report.beside("Serving one row", ours, "plain C++", plain, at_most=1.5)


def main() -> None:
    program = build("//tests/benchmarks:analyze_clicks")
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        csv = folder / "clicks.csv"
        table = make_table(folder, ROWS, "--csv", csv)
        parquet_mib = fitting(report, program, table, folder)
        fitting_one_row_group(report, program, table, folder)
        fitting_csv(report, program, csv, folder, parquet_mib)
        applying(report, program, table, folder)
        serving(report, table, folder)
    report.exit()


if __name__ == "__main__":
    main()

"""The features of analyze_clicks.cc in Polars, from the statistics that it saved.

Usage: polars_features.py transform|compare|requests TABLE FOLDER
"""

import bisect
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "2"

import polars as pl
from polars.testing import assert_frame_equal

REQUESTS = 1000


def bucket(x: pl.Expr, boundaries: list[float]) -> pl.Expr:
    """bin_intervals is quicker than search_sorted or cut, but takes no repeated boundaries."""
    distinct = sorted(set(boundaries))
    bins = x.bin_intervals(distinct, labels=False)
    if distinct == boundaries:
        return bins
    ids = [0, *(bisect.bisect_right(boundaries, boundary) for boundary in distinct)]
    return bins.replace_strict(list(range(len(ids))), ids)


def features(folder: Path) -> list[pl.Expr]:
    def column(name: str) -> list[str]:
        return [line.split()[0] for line in (folder / name).read_text().splitlines()]

    outputs = []
    for i in range(13):
        mean, deviation = (float(column(f"{name}{i}")[0]) for name in ("mean", "deviation"))
        outputs.append(((pl.col(f"f{i}").cast(pl.Float64) - mean) / deviation).alias(f"z{i}"))
    for i in range(4):
        boundaries = [float(text) for text in column(f"boundaries{i}")]
        outputs.append(bucket(pl.col(f"f{i}"), boundaries).cast(pl.Int64).alias(f"bucket{i}"))
    for i in range(8):
        ids = pl.col(f"s{i}").cast(pl.Enum(column(f"vocabulary{i}")), strict=False).to_physical()
        outputs.append(ids.cast(pl.Int64).fill_null(-1).alias(f"id{i}"))
    return outputs


def print_cost(work: Callable[[], object]) -> None:
    """As print_cost.h does."""
    start, cpu_start = time.perf_counter(), time.process_time()
    work()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak_kib = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(seconds, cpu_seconds, peak_kib)


def write_requests(table: str, folder: Path) -> None:
    """Writes rows to serve, and prints the mean that each output should have."""
    requests = pl.read_parquet(table, n_rows=REQUESTS)
    requests.cast({pl.Float32: pl.Float64}).write_csv(
        folder / "requests", include_header=False, separator=" ", null_value="nan"
    )
    print(*requests.select(features(folder)).fill_null(0).mean().row(0))


def main() -> None:
    job, table, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    output = folder / "polars.parquet"
    if job == "transform":
        query = pl.scan_parquet(table).select(features(folder))
        print_cost(lambda: query.sink_parquet(output, compression="snappy"))
    elif job == "compare":
        ours = pl.read_parquet(folder / "ours.parquet")
        assert_frame_equal(ours, pl.read_parquet(output), rel_tol=1e-12, abs_tol=0)
    else:
        write_requests(table, folder)


if __name__ == "__main__":
    main()

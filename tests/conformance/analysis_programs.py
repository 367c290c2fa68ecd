"""Runs the programs of the folder `analysis`, whose function is statistics.cc."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

Json: TypeAlias = dict[str, Any]

TARGETS = ["//tests/conformance/analysis:fit_and_apply", "//tests/conformance/analysis:serve"]

# For each public table: three columns of numbers, a key and more text.
COLUMNS = {
    "penguins.csv": ["bill_length_mm", "bill_depth_mm", "body_mass_g", "sex", "island"],
    "chicago_taxi.csv": ["fare", "trip_miles", "trip_seconds", "payment_type", "company"],
}


def read_csv(path: Path) -> pa.Table:
    """Reads as Penstock does: NA is null among numbers, and in text only an empty cell is."""
    table = pyarrow.csv.read_csv(path)
    columns = [
        pc.if_else(pc.equal(column, ""), None, column) if column.type == pa.string() else column
        for column in table.columns
    ]
    return pa.table(columns, schema=table.schema)


def read_table(path: Path) -> pa.Table:
    """Its COLUMNS."""
    return read_csv(path).select(COLUMNS[path.name])


def output_of(command: list[str | Path], stdin: str = "") -> str:
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, input=stdin)
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout


@dataclass(frozen=True)
class Programs:
    # Where TARGETS were built.
    folder: Path

    def fit(self, data: Path, columns: list[str], work: Path, separator: str = "") -> Json:
        """The outputs `fitted`, `transformed` and `rows` of a run in the folder `work`."""
        values = {"data": data, "columns": ",".join(columns), "separator": separator}
        flags = [f"--param={name}={value}" for name, value in values.items()]
        run = output_of([self.folder / "fit_and_apply", "run", "--json", "--root", work, *flags])
        return dict(json.loads(run)["outputs"])

    def kept(self, fitted: str | Path, name: str) -> Json:
        """The arrays by name. A statistic has one, `value`."""
        return dict(json.loads(output_of([self.folder / "serve", fitted, name])))

    def serve(self, fitted: str | Path, rows: Iterable[Json]) -> list[Json]:
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        return [
            json.loads(line)
            for line in output_of([self.folder / "serve", fitted], lines).splitlines()
        ]

"""Compares analysis/statistics.cc with TensorFlow Transform on the public tables.

It needs an environment of its own, too large for CI: see tests/README.md. It prints a line
for each result, and exits with 1 if one differs by more than float32 or a documented rule explains.
TFT has no null, so both get the rows that have all their numbers and their key.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
from analysis_programs import COLUMNS, TARGETS, Programs, read_table
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from numpy.typing import ArrayLike

CHECKOUT = Path(__file__).resolve().parents[2]
# Of a result's largest magnitude. TFT gives many results as float32.
TOLERANCE = 1e-6
# The rank error that both promise for 10 buckets.
EPSILON = 0.01


def preprocess(inputs: dict[str, Any], boundaries: list[float], words: int) -> dict[str, Any]:
    """`boundaries` are Penstock's, so that the mappers are compared apart from the sketches."""
    x, key = inputs["x"], inputs["key"]
    point = tf.stack([x, inputs["y"], inputs["z"]], axis=1)
    x64, point64 = tf.cast(x, tf.float64), tf.cast(point, tf.float64)
    tokens = tf.strings.split(key + " " + inputs["text"]).to_sparse()
    word_ids = tft.compute_and_apply_vocabulary(tokens, vocab_filename="words")
    tfidf_ids, tfidf = tft.tfidf(word_ids, words)
    statistics = {
        "min": tft.min(x64),
        "max": tft.max(x64),
        "sum": tft.sum(x64),
        "size": tft.size(x64),
        "mean": tft.mean(x64),
        "variance": tft.var(x64),
        "quantiles": tft.quantiles(x, 10, EPSILON),
        "histogram": tft.histogram(x, 8)[0],
        "count_per_key": tft.count_per_key(key)[1],
        "covariance": tft.covariance(point64, tf.float64),
        "pca": tft.pca(point64, 2, tf.float64),
    }
    shifted = x64 - tft.min(x64)
    outputs = {
        "two_phases": shifted / tft.max(shifted),
        "z_score": tft.scale_to_z_score(x64),
        "min_max": tft.scale_by_min_max(x, -1, 3),
        "z_score_per_key": tft.scale_to_z_score_per_key(x64, key),
        # A key whose values are all equal gets their sigmoid, which in Penstock is an option.
        "unit_or_sigmoid": tft.scale_to_0_1_per_key(x, key),
        "bucket": tft.apply_buckets(x, tf.constant([boundaries])),
        "interpolated": tft.apply_buckets_with_interpolation(x, tf.constant([boundaries])),
        "id": tft.compute_and_apply_vocabulary(key, vocab_filename="keys"),
        "top_id": tft.compute_and_apply_vocabulary(key, top_k=1),
        "ngrams": tft.ngrams(tokens, (1, 2), " "),
        "tfidf_ids": tfidf_ids,
        "tfidf": tfidf,
    } | {
        # An output needs a value for each row.
        name: tf.tile(tf.reshape(value, [1, -1]), [tf.shape(x)[0], 1])
        for name, value in statistics.items()
    }
    # An output cannot be float64.
    return {
        name: tf.cast(value, tf.float32) if value.dtype == tf.float64 else value
        for name, value in outputs.items()
    }


def run_tft(table: pa.Table, boundaries: list[float], words: int, work: Path) -> list[Any]:
    kinds = dict.fromkeys("xyz", tf.float32) | dict.fromkeys(["key", "text"], tf.string)
    features = {name: tf.io.FixedLenFeature([], kind) for name, kind in kinds.items()}
    rows = table.rename_columns(list(kinds)).to_pylist()
    for index, row in enumerate(rows):
        row.update(text=row["text"] or "", index=index)
    features["index"] = tf.io.FixedLenFeature([], tf.int64)
    written = work.with_suffix(".pickle")
    # Beam's default runner downloads a program.
    with beam.Pipeline(FnApiRunner()) as pipeline, tft_beam.Context(temp_dir=str(work)):
        data = (pipeline | beam.Create(rows), tft.DatasetMetadata.from_feature_spec(features))
        (results, _), _ = data | tft_beam.AnalyzeAndTransformDataset(
            lambda inputs: preprocess(inputs, boundaries, words) | {"index": inputs["index"]}
        )
        _ = (
            results
            | beam.combiners.ToList()
            | beam.Map(lambda found: written.write_bytes(pickle.dumps(found)))
        )
    return sorted(pickle.loads(written.read_bytes()), key=lambda row: row["index"])


def difference(name: str, penstock: ArrayLike, peer: ArrayLike) -> tuple[str, bool]:
    ours, theirs = np.ravel(penstock), np.ravel(peer)
    if ours.shape != theirs.shape:
        return f"{name}: {ours.size} values against {theirs.size}", False
    if ours.dtype.kind != "f":
        count = np.sum(ours != theirs.astype(ours.dtype))
        return f"{name}: {count} of {ours.size} differ", bool(count == 0)
    error = np.max(np.abs(ours - theirs)) / (np.max(np.abs(ours)) or 1)
    return f"{name}: off by {error:.1e}", bool(error <= TOLERANCE)


def compare(programs: Programs, path: Path, work: Path) -> Iterator[tuple[str, bool]]:
    table = read_table(path)
    for name in table.column_names[:4]:
        table = table.filter(pc.is_valid(table[name]))
    pyarrow.csv.write_csv(table, work / path.name)
    outputs = programs.fit(work / path.name, table.column_names, work / "penstock")

    def kept(name: str) -> dict[str, Any]:
        return programs.kept(outputs["fitted"], name)

    boundaries = kept("quantiles")["boundary"]
    rows = run_tft(table, boundaries, len(kept("words")["token"]), work / "tft")
    first = rows[0]
    for name in ["min", "max", "sum", "size", "mean", "variance"]:
        yield difference(name, kept(name)["value"], first[name])
    yield difference("count_per_key", kept("count_per_key")["value"], first["count_per_key"])
    yield difference("histogram", kept("histogram")["count"], first["histogram"])
    yield difference("covariance", kept("covariance")["row"], first["covariance"])
    ours, theirs = np.array(kept("pca")["row"]), np.reshape(first["pca"], (3, 2))
    yield difference("pca, but for signs", ours, theirs * np.sign(np.sum(ours * theirs, axis=0)))

    x = np.sort(table.column(0).to_numpy().astype(np.float32))
    for who, found in [("Penstock", boundaries), ("TFT", first["quantiles"])]:
        low, high = (np.searchsorted(x, np.float32(found), side) for side in ("left", "right"))
        wanted = np.arange(1, 10) * len(x) // 10
        error = np.max(np.maximum(low - wanted, wanted - high + 1).clip(0)) / len(x)
        yield f"quantiles: {who}'s rank error is {error:.4f}", error <= EPSILON

    batch = pq.read_table(outputs["transformed"]).to_pydict()
    for name in [name for name in batch if name in first]:
        ours = np.concatenate([np.ravel(value) for value in batch[name]])
        yield difference(name, ours, np.concatenate([np.ravel(row[name]) for row in rows]))


def main() -> int:
    subprocess.run([CHECKOUT / "tools/bazel", "build", *TARGETS], cwd=CHECKOUT, check=True)
    programs = Programs(CHECKOUT / "bazel-bin/tests/conformance/analysis")
    data = Path(os.environ.get("PENSTOCK_SHARED", CHECKOUT.parent / "shared")) / "data"
    failures = 0
    for name in COLUMNS:
        print(f"{name}, with TensorFlow Transform {tft.__version__}")
        with tempfile.TemporaryDirectory() as work:
            for line, agrees in compare(programs, data / name, Path(work)):
                print(f"  {'ok     ' if agrees else 'DIFFERS'} {line}", flush=True)
                failures += not agrees
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

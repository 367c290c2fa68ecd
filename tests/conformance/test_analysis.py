"""The analysis library and its components on public tables, against NumPy and scikit-learn."""

import functools
import json
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from analysis_programs import COLUMNS, TARGETS, Programs, read_table
from sklearn import preprocessing
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

close = functools.partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-11)


@pytest.fixture(scope="module")
def programs(built):
    return Programs(built(*TARGETS).parent)


@pytest.fixture(scope="module", params=COLUMNS)
def fit(request, programs, shared, tmp_path_factory):
    """A table, with NaN for a missing number, and what Penstock made of it."""
    path = shared / "data" / request.param
    table = read_table(path)
    outputs = programs.fit(path, table.column_names, tmp_path_factory.mktemp("work"))
    points = np.array([column.to_pylist() for column in table.columns[:3]], dtype=float).T
    keys, texts = (column.to_pylist() for column in table.columns[3:])
    batch = pq.read_table(outputs["transformed"])
    return SimpleNamespace(
        path=path,
        table=table,
        points=points,
        x=points[:, 0],
        present=points[~np.isnan(points[:, 0]), 0],
        keys=np.array(keys),
        documents=[f"{key or ''} {text or ''}" for key, text in zip(keys, texts, strict=True)],
        batch=batch,
        numbers=lambda name: np.array(batch[name].to_pylist(), dtype=float),
        kept=functools.partial(programs.kept, outputs["fitted"]),
    )


def scaled(scaler, values):
    return scaler.fit_transform(values.reshape(-1, 1)).ravel()


def vocabulary(tokens):
    counts = Counter(token for token in tokens if token is not None)
    order = sorted(counts, key=lambda token: (counts[token], token.encode()), reverse=True)
    return {"token": order, "count": [counts[token] for token in order]}


def words_of(fit):
    return vocabulary(word for document in fit.documents for word in document.split())


def test_moments(fit):
    peers = {
        "min": np.min,
        "max": np.max,
        "sum": np.sum,
        "size": np.size,
        "mean": np.mean,
        "variance": np.var,
    }
    for name, peer in peers.items():
        close(fit.kept(name)["value"], [peer(fit.present)], err_msg=name)


def test_scalers(fit):
    close(fit.numbers("z_score"), scaled(preprocessing.StandardScaler(), fit.x))
    close(fit.numbers("min_max"), scaled(preprocessing.MinMaxScaler((-1, 3)), fit.x))
    close(fit.numbers("two_phases"), scaled(preprocessing.MinMaxScaler(), fit.x))


def test_quantiles_and_buckets(fit):
    ordered = np.sort(fit.present)
    boundaries = ordered[np.arange(1, 10) * len(ordered) // 10]
    assert fit.kept("quantiles")["boundary"] == list(boundaries)
    close(fit.numbers("bucket"), np.where(np.isnan(fit.x), np.nan, np.digitize(fit.x, boundaries)))
    close(fit.numbers("interpolated"), np.interp(fit.x, boundaries, np.linspace(0, 1, 9)))


def test_histogram(fit):
    counts, edges = np.histogram(fit.present, 7)
    bins = fit.kept("histogram")
    assert bins["count"] == list(counts)
    close(bins["low"], edges[:-1])
    close(bins["high"], edges[1:])


def test_vocabularies(fit):
    keys = vocabulary(fit.keys)
    assert fit.kept("keys") == keys
    assert fit.kept("words") == words_of(fit)
    ids = [keys["token"].index(key) if key else None for key in fit.keys]
    assert fit.batch["id"].to_pylist() == ids
    assert fit.batch["top_id"].to_pylist() == [number and -1 for number in ids]
    encoder = preprocessing.OneHotEncoder(categories=[keys["token"]], sparse_output=False)
    expected = encoder.fit_transform([[key] for key in fit.keys if key])
    close(fit.batch["one_hot"].drop_null().to_pylist(), expected)


def test_per_key(fit):
    keys = sorted(set(fit.keys) - {None})
    groups = [fit.keys == key for key in keys]
    assert fit.kept("count_per_key") == {"key": keys, "value": [sum(rows) for rows in groups]}
    for name, peer in [("mean_per_key", np.nanmean), ("variance_per_key", np.nanvar)]:
        assert fit.kept(name)["key"] == keys
        close(fit.kept(name)["value"], [peer(fit.x[rows]) for rows in groups])
    for name, scaler in [
        ("z_score_per_key", preprocessing.StandardScaler()),
        ("unit_per_key", preprocessing.MinMaxScaler()),
    ]:
        expected = np.full(len(fit.x), np.nan)
        for rows in groups:
            expected[rows] = scaled(scaler, fit.x[rows])
        close(fit.numbers(name), expected, err_msg=name)


def test_tfidf_and_multi_hot(fit):
    options = {"analyzer": str.split, "lowercase": False, "vocabulary": words_of(fit)["token"]}
    counts = CountVectorizer(**options).fit_transform(fit.documents).toarray()
    close(fit.numbers("multi_hot"), counts > 0)
    # scikit-learn's term frequency is a count, and ours a share of the row.
    expected = TfidfVectorizer(norm=None, **options).fit_transform(fit.documents).toarray()
    weights = np.zeros_like(expected)
    for row, result in zip(weights, fit.batch.to_pylist(), strict=True):
        row[result["tfidf_ids"]] = result["tfidf"]
    close(weights * counts.sum(axis=1, keepdims=True), expected)


def test_covariance_and_pca(fit):
    points = fit.points[~np.isnan(fit.points).any(axis=1)]
    close(fit.kept("covariance")["row"], np.cov(points.T, bias=True))
    # Both make the largest item of each component positive.
    components = PCA(2, svd_solver="full").fit(points).components_.T
    close(fit.kept("pca")["row"], components, atol=1e-9)
    close(fit.batch["projected"].drop_null().to_pylist(), points @ components, atol=1e-6)


def test_a_folder_of_parquet_files_stays_within_the_rank_error(fit, programs, tmp_path):
    """Enough values for the sketch to drop some, in files that differ."""
    folder = tmp_path / "days"
    (folder / "june").mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    table = fit.table.take(np.arange(25_000) % len(fit.x))
    noise = np.random.default_rng(1).normal([[0], [3], [6], [9]], size=(4, len(table)))
    days = np.resize(fit.x, len(table)) + noise
    for day, x in enumerate(days):
        pq.write_table(
            table.set_column(0, table.column_names[0], [x]), folder / f"june/{day}.parquet"
        )

    outputs = programs.fit(folder, table.column_names, tmp_path / "work")
    assert outputs["rows"] == days.size
    ordered = np.sort(days[~np.isnan(days)])
    ranks = np.searchsorted(ordered, programs.kept(outputs["fitted"], "quantiles")["boundary"])
    close(ranks / len(ordered), np.arange(1, 10) / 10, rtol=0, atol=0.01)
    parts = sorted(Path(outputs["transformed"], "june").iterdir())
    z_scores = np.concatenate([pq.read_table(part)["z_score"].to_numpy() for part in parts])
    close(z_scores, scaled(preprocessing.StandardScaler(), days))


def test_a_file_from_a_spreadsheet_gives_the_same(fit, programs, tmp_path):
    path = tmp_path / "saved.csv"
    pyarrow.csv.write_csv(fit.table, path, pyarrow.csv.WriteOptions(delimiter=";"))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    outputs = programs.fit(path, fit.table.column_names, tmp_path / "work")
    batch = pq.read_table(outputs["transformed"])
    assert batch["id"].equals(fit.batch["id"])
    close(batch["z_score"].to_numpy(), fit.numbers("z_score"))


def test_rows_equal_the_batch_after_the_file_moved_and_the_work_is_gone(fit, programs, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    data = Path(shutil.copy(fit.path, work))
    outputs = programs.fit(data, fit.table.column_names, work / "runs")
    batch = pq.read_table(outputs["transformed"]).to_pylist()
    moved = shutil.move(outputs["fitted"], tmp_path / "moved")
    shutil.rmtree(work)

    rows = programs.serve(moved, fit.table.to_pylist())
    assert len(rows) == len(fit.table)
    for row, expected in zip(rows, batch, strict=True):
        # As text, so that 0.0 and -0.0 differ.
        assert json.dumps(row, sort_keys=True) == json.dumps(expected, sort_keys=True)

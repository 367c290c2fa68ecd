"""A fit in shards against one in a single process, on local files and on Moto's S3 server."""

import json
import os
from pathlib import Path

import boto3
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from analysis_programs import COLUMNS, TARGETS, Programs, read_table
from moto.server import ThreadedMotoServer

TABLE = "chicago_taxi.csv"
# In the order of their paths.
NAMES = ["a b+c%41?.parquet", "day=2/0.csv", "day=2/1.parquet", "z.parquet", "é.csv"]
# With these, no client looks for credentials or a region anywhere else.
AWS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1",
}


@pytest.fixture(scope="module")
def programs(built):
    return Programs(built(*TARGETS, "//tests/conformance/analysis:fit_in_shards").parent)


@pytest.fixture(scope="module")
def folder(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    table = read_table(shared / "data" / TABLE)
    rows = len(table) // len(NAMES) + 1
    (folder / "day=2").mkdir()
    for i, name in enumerate(NAMES):
        write = pyarrow.csv.write_csv if name.endswith(".csv") else pq.write_table
        with open(folder / name, "wb") as file:
            write(table.slice(i * rows, rows), file)
    (folder / "_SUCCESS").touch()
    return folder


@pytest.fixture(scope="module")
def at_once(programs, folder, tmp_path_factory):
    return programs.fit(folder, COLUMNS[TABLE], tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="module")
def endpoint(folder):
    """The URL of an S3 server whose bucket `lake` has the folder as `trips`."""
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in AWS.items():
            patch.setenv(name, value)
        s3 = boto3.client("s3", endpoint_url=url)
        s3.create_bucket(Bucket="lake")
        for name in [*NAMES, "_SUCCESS"]:
            s3.put_object(Bucket="lake", Key=f"trips/{name}", Body=(folder / name).read_bytes())
        yield url
    server.stop()


@pytest.fixture
def in_shards(programs, run):
    def fit(location, max_shards=200, **env):
        return run(
            *[programs.folder / "fit_in_shards", "run", "--json", "--root", "runs"],
            f"--param=locations={json.dumps([str(location)])}",
            f"--param=columns={','.join(COLUMNS[TABLE])}",
            f"--param=max_shards={max_shards}",
            env=os.environ | env,
        )

    return fit


def outputs_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["outputs"]


def rows_in(folders):
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.parquet"))]
    return pa.concat_tables(pq.read_table(file.open("rb")) for file in files)


def assert_same_fit(outputs, at_once):
    assert Path(outputs["fitted"]).read_bytes() == Path(at_once["fitted"]).read_bytes()
    assert len(outputs["parts"]) == len(NAMES)
    assert rows_in(outputs["parts"]).equals(rows_in([at_once["transformed"]]))


def test_a_file_to_a_shard_gives_the_bytes_of_one_process(in_shards, folder, at_once):
    assert_same_fit(outputs_of(in_shards(folder)), at_once)


def test_fewer_shards_stay_within_the_tolerances(in_shards, folder, programs, shared, tmp_path):
    outputs = outputs_of(in_shards(folder, max_shards=2))
    whole = programs.fit(shared / "data" / TABLE, COLUMNS[TABLE], tmp_path / "whole")
    assert len(outputs["parts"]) == 2
    ours, theirs = rows_in(outputs["parts"]), pq.read_table(whole["transformed"])
    for name in ["id", "one_hot", "ngrams", "tfidf_ids", "two_phases"]:
        assert ours[name].equals(theirs[name]), name
    for name in ["z_score", "z_score_per_key"]:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-9, atol=1e-11)

    fares = read_table(shared / "data" / TABLE)["fare"].drop_null().to_numpy()
    (edges,) = programs.kept(outputs["fitted"], "quantiles").values()
    assert np.size(edges) == 9
    for i, edge in enumerate(np.ravel(edges), start=1):
        assert np.mean(fares < edge) - 0.01 <= i / 10 <= np.mean(fares <= edge) + 0.01


def test_shards_on_s3(in_shards, endpoint, at_once):
    assert_same_fit(outputs_of(in_shards("s3://lake/trips/", AWS_ENDPOINT_URL=endpoint)), at_once)


def test_a_uri_keeps_its_options(in_shards, endpoint, at_once):
    options = f"scheme=http&region=us-east-1&endpoint_override={endpoint.removeprefix('http://')}"
    assert_same_fit(outputs_of(in_shards(f"s3://lake/trips?{options}")), at_once)


def test_a_missing_object_is_named(in_shards, endpoint):
    result = in_shards("s3://lake/trip", AWS_ENDPOINT_URL=endpoint)
    assert result.returncode == 1
    assert "s3://lake/trip: there is no such file or folder" in result.stderr


def test_no_warning(programs, run):
    result = run(programs.folder / "fit_in_shards", "compile", "-o", "ir.yaml")
    assert result.returncode == 0
    assert "warning" not in result.stderr

"""`penstock transform` reads the folders that PyArrow and DuckDB write, also from S3 (Moto)."""

import datetime
import os
import uuid

import boto3
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

# With these, no client looks for credentials or a region anywhere else.
AWS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1",
}
CITIES = ["São Paulo", "a/b+c=d%41", None]
IDS = [uuid.UUID(int=3**78 + i) for i in range(3)]
TIMES = [datetime.datetime(year, 2, 28, 1, 30, 0, 123456) for year in (1, 1969, 9999)]
TABLE = pa.table(
    {
        "n": [0, 1, 2],
        "id": pa.array([value.bytes for value in IDS], pa.uuid()),
        "at": TIMES,
        "point": [{"x": 1.5, "tags": ["a"]}, {"x": None, "tags": []}, None],
        "day": [1, 1, 2],
        "city": CITIES,
    }
)
EXPECTED = {
    "n": [0, 1, 2],
    "id": [str(value) for value in IDS],
    "at": [time.replace(tzinfo=datetime.UTC) for time in TIMES],
    "point.x": [1.5, None, None],
    "point.tags": [["a"], [], None],
    "day": [1, 1, 2],
    "city": CITIES,
}


@pytest.fixture
def read(built, run, tmp_path):
    """read(path, *flags, model=path) gives the columns that `model` has, ordered by `n`."""

    def read_columns(path, *flags, model=None):
        env = os.environ | AWS
        saved = run(built("//tests/conformance:save_copier"), model or path, "copier", env=env)
        assert saved.returncode == 0, saved.stderr
        transform = built("//tools:penstock-transform")
        result = run(transform, "copier", path, "-o", "out.parquet", *flags, env=env)
        assert result.returncode == 0, result.stderr
        return pq.read_table(tmp_path / "out.parquet").sort_by("n").to_pydict()

    return read_columns


@pytest.fixture
def folder(tmp_path):
    pq.write_to_dataset(TABLE, tmp_path / "trips", partition_cols=["day", "city"])
    (tmp_path / "trips/_SUCCESS").touch()
    return tmp_path / "trips"


def test_a_folder_of_pyarrow(read, folder):
    assert read("trips") == EXPECTED
    assert read("tr*/day=1")["n"] == [0, 1]


def test_a_folder_of_duckdb(read, tmp_path):
    duckdb.from_arrow(TABLE).to_parquet(str(tmp_path / "trips"), partition_by=["day"])
    assert read("trips") == EXPECTED


def test_a_column_that_old_files_lack(read, tmp_path):
    (tmp_path / "old.csv").write_text("n\n0\n")
    pq.write_table(pa.table({"n": [1], "added": ["a"]}), tmp_path / "new")
    assert read("old.csv", "--missing-as-null", model="new") == {"n": [0], "added": [None]}


def test_a_folder_and_a_pattern_on_s3(read, folder, monkeypatch):
    for name, value in AWS.items():
        monkeypatch.setenv(name, value)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        s3 = boto3.client("s3", endpoint_url=url)
        # All Moto servers of a process share their buckets, so no other test may use this name.
        s3.create_bucket(Bucket="parts")
        for file in filter(os.path.isfile, folder.rglob("*")):
            # With no ending, only the content tells the format.
            key = str(file.relative_to(folder.parent)).removesuffix(".parquet")
            s3.put_object(Bucket="parts", Key=key, Body=file.read_bytes())
        assert read("s3://parts/trips") == EXPECTED
        assert read("s3://parts/trips/day=[2-9]/*")["n"] == [2]
        assert read("s3://parts/*/day=1?region=us-east-1")["city"] == CITIES[:2]
    finally:
        server.stop()

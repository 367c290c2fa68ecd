"""Real TensorBoard, with each of its readers, serves what log_events.cc logs."""

import html
import io
import json
import re
import subprocess
import time
import wave
from itertools import pairwise
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image
from tensorboard_server import READERS, poll, serve

CURVES = {
    ("writer", "train/loss"): [(step, step / 4) for step in range(10000)],
    ("writer", "odd values"): [(0, 0), (1, "NaN"), (2, "Infinity"), (3, "-Infinity")],
    ("writer", '損失 "a" & b'): [(2**40, 1)],
    ("writer", "x" * 300): [(-1, 2)],
    ("writer", "low"): [(0, -1), (1, 0), (2, 1)],
    ("writer", "mean"): [(0, 0), (1, 1), (2, 2)],
    ("writer", "high"): [(0, 1), (1, 2), (2, 3)],
    ("one-call", "accuracy"): [(0, 0), (1, 1), (2, 2)],
    ("a", "score"): [(1, 0.25), (2, 0.5)],
    ("b", "score"): [(1, 0.75)],
    ("resumed", "loss"): [(step, 1 if step < 110 else 2) for step in range(10, 121, 10)],
    ("shared", "left"): [(step, 1) for step in range(0, 70001, 10)],
    ("shared", "right"): [(step, 1) for step in range(0, 70001, 10)],
}
START = time.time()


@pytest.fixture(scope="module")
def logs(built, tmp_path_factory):
    program = built("//tests/conformance:log_events")
    folder = tmp_path_factory.mktemp("logs")
    Image.new("RGB", (40, 30), "teal").save(folder / "photo.jpg")
    for arguments in (
        ". photo.jpg",
        "start resumed loss 10 150 1",
        "resume resumed loss 110 120 2",
    ):
        subprocess.run([program, *arguments.split()], cwd=folder, check=True)
    together = [
        subprocess.Popen([program, "start", "shared", tag, "0", "70000", "1"], cwd=folder)
        for tag in ("left", "right")
    ]
    assert [process.wait() for process in together] == [0, 0]
    return folder


@pytest.fixture(scope="module", params=READERS)
def board(logs, request):
    with serve(logs, request.param) as server:
        poll(server.curves, lambda curves: curves == CURVES)
        poll(lambda: server.get("pr_curves/tags"), lambda runs: runs.get("kinds"))
        yield server


def test_scalars_also_after_a_resume_and_from_two_processes(board):
    assert board.curves() == CURVES
    points = board.get("scalars/scalars", run="one-call", tag="accuracy")
    assert all(START <= wall_time <= time.time() for wall_time, _, _ in points)


def test_the_python_reader_follows_a_writer_and_single_calls_of_one_process(built, tmp_path):
    command = [built("//tests/conformance:log_events"), tmp_path]
    with (
        serve(tmp_path, "python") as server,
        subprocess.Popen(command, stdin=subprocess.PIPE) as program,
    ):
        for steps in (1, 2):
            program.stdin.write(b"\n")
            program.stdin.flush()
            expected = {(".", tag): [(s, 1) for s in range(steps)] for tag in ("writer", "call")}
            assert poll(server.curves, expected.__eq__) == expected


def test_our_reader_shows_the_same_scalars(penstock, logs):
    result = penstock("events", logs, "--json")
    assert result.returncode == 0, result.stderr
    curves = {}
    for row in json.loads(result.stdout):
        curves.setdefault((row["run"], row["tag"]), []).append((row["step"], row["value"]))
    assert curves == CURVES


def test_histograms_of_odd_values(board):
    expected = {
        "empty": [],
        "nan": [],
        "infinite": [[1, 1, 1]],
        "huge": [[1e30, 1e30, 1]],
        "equal": [[5, 5, 2]],
        "many": [[1, 1, 2**24 + 1]],
    }
    for tag, buckets in expected.items():
        assert board.get("histograms/histograms", run="kinds", tag=tag)[0][2] == buckets
        assert len(board.get("distributions/distributions", run="kinds", tag=tag)) == 1


def test_histograms_count_as_numpy_does(board):
    served = board.get("histograms/histograms", run="kinds", tag="cubes")
    assert [step for _, step, _ in served] == list(range(5))
    for _, step, buckets in served:
        values = np.arange(-500, 501) ** 3 * (step + 1)
        edges = [left for left, _, _ in buckets] + [buckets[-1][1]]
        assert (edges[0], edges[-1]) == (values.min(), values.max())
        assert all(first[1] == second[0] for first, second in pairwise(buckets))
        assert [count for _, _, count in buckets] == np.histogram(values, edges)[0].tolist()


def test_images(board, logs):
    served = board.get("images/images", run="kinds", tag="pixels")
    for image, mode in zip(served, ("L", "LA", "RGB", "RGBA"), strict=True):
        kind, content = board.download("images/individualImage", image["query"])
        picture = Image.open(io.BytesIO(content))
        assert (kind, picture.mode, picture.size) == ("image/png", mode, (32, 20))
        assert picture.tobytes() == bytes(i % 256 for i in range(32 * 20 * image["step"]))

    [photo] = board.get("images/images", run="kinds", tag="photo")
    original = (logs / "photo.jpg").read_bytes()
    assert board.download("images/individualImage", photo["query"]) == ("image/jpeg", original)


def test_audio(board):
    [clip] = board.get("audio/audio", run="kinds", tag="clip")
    kind, content = board.download("audio/individualAudio", clip["query"])
    assert (kind, clip["step"]) == ("audio/wav", 2)
    with wave.open(io.BytesIO(content)) as sound:
        assert sound.getparams()[:4] == (2, 2, 8000, 3)
        samples = np.frombuffer(sound.readframes(3), "<i2")
    assert samples.tolist() == [0, 32767, -32767, 8192, 32767, 0]


def test_text_is_shown_as_typed_and_markdown_is_rendered(board):
    [plain] = board.get("text/text", run="kinds", tag="plain")
    code = re.fullmatch(r"<pre><code>([^<]*)\n</code></pre>", plain["text"])
    assert code, plain
    assert html.unescape(code[1]) == "__init__ </pre> é &amp;\n```\n  # <b>x</b>"
    [rich] = board.get("text/text", run="kinds", tag="rich")
    assert (rich["step"], rich["text"]) == (4, "<p><strong>bold</strong></p>")


def test_precision_and_recall(board):
    [curve] = board.get("pr_curves/pr_curves", run="kinds", tag="spam")["kinds"]
    index = np.arange(65)
    actual = (index % 3 == 0) | (index > 50)
    predicted = index * 200 >= np.arange(201)[:, None] * 64
    hits = (predicted & actual).sum(1)
    assert curve["thresholds"] == pytest.approx(np.linspace(0, 1, 201))
    assert curve["true_positives"] == hits.tolist()
    assert curve["false_positives"] == (predicted & ~actual).sum(1).tolist()
    assert curve["true_negatives"] == (~predicted & ~actual).sum(1).tolist()
    assert curve["false_negatives"] == (~predicted & actual).sum(1).tolist()
    assert curve["precision"] == pytest.approx(hits / predicted.sum(1))
    assert curve["recall"] == pytest.approx(hits / actual.sum())


def test_layout(board):
    [category] = board.get("custom_scalars/layout")["category"]
    assert category["title"] == "Training"
    assert category["chart"] == [
        {"title": "All", "multiline": {"tag": ["train/.*", "acc"]}},
        {
            "title": "Band",
            "margin": {"series": [{"value": "mean", "lower": "low", "upper": "high"}]},
        },
    ]


def test_hyperparameters_of_runs_that_differ(board):
    columns = {info["name"] for info in board.post("hparams/experiment", {})["hparamInfos"]}
    assert columns == {"height", "loss", "bias", "seed", "weight", "clip"}
    query = {"sliceSize": 10, "allowedStatuses": ["STATUS_SUCCESS", "STATUS_FAILURE"]}
    rows = {
        row["name"]: (
            row["hparams"],
            {metric["name"]["tag"]: metric["value"] for metric in row["metricValues"]},
            row["sessions"][0]["status"],
        )
        for row in board.post("hparams/session_groups", query)["sessionGroups"]
    }
    assert rows == {
        "a": (
            {"height": 1.5, "loss": "l2", "bias": False, "seed": str(2**64 - 1)},
            {"score": 0.5},
            "STATUS_SUCCESS",
        ),
        "repeats": ({"weight": 0, "clip": "inf"}, {"score": 0.75}, "STATUS_FAILURE"),
    }


def test_embeddings(board):
    def download(route, name):
        return board.download(f"projector/{route}", urlencode({"run": "kinds", "name": name}))[1]

    assert poll(lambda: board.get("projector/runs"), bool) == ["kinds"]
    one, two = "one:1", 'two/"é":2'
    listed = board.get("projector/info", run="kinds")["embeddings"]
    assert [(each["tensorName"], each["tensorShape"]) for each in listed] == [
        (one, [3, 3]),
        (two, [3, 3]),
    ]
    assert download("tensor", one) == np.array([0.1, 2, 3, -4, 5e-9, 6, 7, 8, -9], "<f4").tobytes()
    assert download("metadata", one).decode() == "a b\n(blank)\né \n"
    assert download("metadata", two).decode() == "word\tkind\na b\tx\n(blank)\ty\né \tz\n"
    sheet = Image.open(io.BytesIO(download("sprite_image", two)))
    assert np.array(sheet).tolist() == [[10, 20, 30, 40], [50, 60, 0, 0]]

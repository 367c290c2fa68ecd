"""The reader and `penstock events`, on files that TensorBoard and tensorboardX wrote."""

import csv
import io
import json
import subprocess

import numpy as np
import pytest
import tensorboardX
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.plugins.histogram.summary_v2 import histogram_pb
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto


def append(path, *events):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        for event in events:
            RecordWriter(file).write(event.SerializeToString())


def scalar(step, value, tag="loss"):
    return Event(wall_time=1.5, step=step, summary=scalar_pb(tag, value))


def rows(result, status=0):
    assert result.returncode == status, result.stderr
    header, *rest = csv.reader(io.StringIO(result.stdout))
    assert header == ["run", "tag", "step", "wall_time", "value"]
    return rest


def test_prints_what_event_accumulator_reads_from_tensorboardx(penstock, tmp_path):
    with tensorboardX.SummaryWriter(str(tmp_path / "sweep/a")) as writer:
        for step, value in enumerate(np.random.default_rng(1).lognormal(0, 10, 3000)):
            writer.add_scalar("train/loss", value, step - 5)
    peer = EventAccumulator(str(tmp_path / "sweep/a"), {"scalars": 0}).Reload()
    assert [
        (run, tag, int(step), float(time), float(np.float32(value)))
        for run, tag, step, time, value in rows(penstock("events", "."))
    ] == [
        ("sweep/a", "train/loss", point.step, point.wall_time, point.value)
        for point in peer.Scalars("train/loss")
    ]


def test_reads_tensors_of_each_type_with_metadata_on_the_first_alone(penstock, tmp_path):
    events = [scalar(0, 0.1)]
    for dtype in ["float16", "float32", "float64", "int8", "int32", "int64", "uint8", "uint64"]:
        event = Event(step=len(events))
        event.summary.value.add(tag="loss", tensor=make_tensor_proto(np.array(7, dtype)))
        events.append(event)
    append(tmp_path / "tfevents", *events)
    assert [row[4] for row in rows(penstock("events", "."))] == ["0.1"] + ["7"] * 8


def test_names_and_numbers_survive_csv_and_json(penstock, tmp_path):
    tag = 'a,"b"\nc\\é'
    values = {"NaN": np.nan, "-Infinity": -np.inf, "1e-10": 1e-10}
    append(tmp_path / "x,y/tfevents", *(scalar(2**62, value, tag) for value in values.values()))
    assert rows(penstock("events", ".")) == [["x,y", tag, str(2**62), "1.5", v] for v in values]
    assert json.loads(penstock("events", ".", "--json").stdout) == [
        {"run": "x,y", "tag": tag, "step": 2**62, "wall_time": 1.5, "value": value}
        for value in ["NaN", "-Infinity", 1e-10]
    ]
    assert json.loads(penstock("events", ".", "--json", "--tag", "none").stdout) == []


def test_a_resumption_replaces_the_abandoned_points(penstock, tmp_path):
    append(tmp_path / "events.out.tfevents.0", *(scalar(s, 1) for s in range(10, 151, 10)))
    with tensorboardX.SummaryWriter(str(tmp_path), purge_step=110) as writer:
        writer.add_scalar("loss", 2, 110)
        writer.add_scalar("loss", 2, 120)
    assert [(int(row[2]), row[4]) for row in rows(penstock("events", "."))] == [
        (step, "1" if step < 110 else "2") for step in range(10, 121, 10)
    ]
    assert len(rows(penstock("events", ".", "--keep-abandoned"))) == 17


def test_two_ranks_that_resume_in_one_folder_keep_their_curves(penstock, tmp_path):
    def rank(name):
        return tensorboardX.SummaryWriter(str(tmp_path), purge_step=5, filename_suffix=name)

    with rank(".a") as a, rank(".b") as b:
        for step in range(5, 8):
            a.add_scalar("a", 1, step)
            b.add_scalar("b", 2, step)
    assert [(row[1], int(row[2])) for row in rows(penstock("events", "."))] == [
        (tag, step) for tag in "ab" for step in range(5, 8)
    ]


def test_hyperparameters_beside_final_metrics(penstock, tmp_path):
    first = hparams_pb({"loss": "=l2", "steps": 100000, "bias": True})
    append(tmp_path / "a/tfevents", Event(summary=first), scalar(1, 9), scalar(2, 0.1))
    append(tmp_path / "b/tfevents", Event(summary=hparams_pb({"rate": 0.001})))
    append(tmp_path / "b/test/tfevents", scalar(1, np.nan))
    append(tmp_path / "plain/tfevents", scalar(1, 3))
    assert penstock("events", ".", "--hparams").stdout.splitlines() == [
        "run,hparams.bias,hparams.loss,hparams.rate,hparams.steps,metrics.loss,metrics.test/loss",
        "a,true,'=l2,,100000,0.1,",
        "b,,,0.001,,,NaN",
        "plain,,,,,3,",
    ]
    assert json.loads(penstock("events", ".", "--hparams", "--json", "--run", "?").stdout) == [
        {
            "run": "a",
            "hparams": {"bias": True, "loss": "=l2", "steps": 100000},
            "metrics": {"loss": 0.1},
        },
        {"run": "b", "hparams": {"rate": 0.001}, "metrics": {"test/loss": "NaN"}},
    ]
    assert penstock("events", ".", "--hparams", "--summary", "--tag", "loss").stdout == (
        "RUN    |  bias  loss  rate   steps   |  loss\n"
        "a      |  true  =l2   -      100000  |  0.1\n"
        "b      |  -     -     0.001  -       |  -\n"
        "plain  |  -     -     -      -       |  3\n"
    )
    assert penstock("events", ".", "--hparams", "--follow").returncode == 2


def test_filters_and_summary(penstock, tmp_path):
    for run in ["sweep/a", "sweep/b", "other"]:
        points = [scalar(s, 7 - s, tag) for s in range(8) for tag in ["loss[0]", "accuracy"]]
        append(tmp_path / run / "tfevents", *points)
    chosen = rows(penstock("events", "--run", "sweep/*", "--tag", "loss[0]", "."))
    assert {(row[0], row[1]) for row in chosen} == {("sweep/a", "loss[0]"), ("sweep/b", "loss[0]")}
    assert penstock("events", ".", "--summary", "--run", "other", "--tag", "acc*").stdout == (
        "RUN    TAG       POINTS  STEPS  MIN  MAX  LAST  CURVE\n"
        "other  accuracy  8       0..7   0    7    0     █▇▆▅▄▃▂▁\n"
    )
    assert penstock("events", ".", "--summary", "--follow").returncode == 2


def test_damage_fails_after_the_good_rows(penstock, tmp_path):
    path = tmp_path / "tfevents"
    append(path, scalar(1, 1), scalar(2, 2), scalar(3, 3))
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    result = penstock("events", "tfevents")
    assert [row[2] for row in rows(result, status=1)] == ["1", "3"]
    assert f"tfevents: at offset {len(data) // 3}:" in result.stderr
    missing = penstock("events", "nowhere")
    assert missing.returncode == 1
    assert "cannot read nowhere" in missing.stderr


def test_follows_a_folder_until_nobody_listens(built, tmp_path):
    command = ["timeout", "30", built("//tools:penstock"), "events", "logs", "--follow", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        assert "cannot read logs" in process.stderr.readline()
        for step, name in enumerate(["tfevents.1", "tfevents.2", "tfevents.1"]):
            append(tmp_path / "logs" / name, scalar(step, 0))
            assert json.loads(process.stdout.readline())["step"] == step
        start = Event(step=1, session_log=SessionLog(status=SessionLog.START))
        append(tmp_path / "logs/tfevents.3", start)
        assert "resumes at step 1" in process.stderr.readline()
        process.stdout.close()
        assert process.wait() == 0


def test_decodes_the_other_kinds(built, run, tmp_path):
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    with tensorboardX.SummaryWriter(str(tmp_path)) as writer:
        writer.add_image("image", pixels, dataformats="HWC")
        writer.add_text("x", "héllo")
        writer.add_histogram("old", np.array([1.0, 2.5, 3.0]), bins=2)
        writer.add_pr_curve("pr", np.array([0, 1]), np.array([0.2, 0.9]), num_thresholds=2)
    sound = Event()
    sound.summary.value.add(tag="sound", tensor=make_tensor_proto([[b"RIFF", b"label"]]))
    sound.summary.value[0].metadata.plugin_data.plugin_name = "audio"
    summaries = [
        histogram_pb("new", [1.0, 2.5, 3.0], buckets=2),
        text_pb("table", ["a", "b"]),
        hparams_pb({"rate": 0.5, "name": "adam", "bias": True}),
    ]
    append(tmp_path / "tfevents", sound, *(Event(summary=summary) for summary in summaries))

    result = run(built("//tests/conformance:dump_events"), ".")
    assert result.returncode == 0, result.stderr
    lines = (line.split("\t") for line in result.stdout.splitlines())
    found = {tag: parts for tag, *parts in lines}
    image = Image.open(io.BytesIO(bytes.fromhex(found["image"][1])))
    assert np.array_equal(image, pixels)
    assert found["x/text_summary"] == ["text", "héllo".encode().hex()]
    assert found["table"] == ["text", b"a".hex(), b"b".hex()]
    assert found["sound"] == ["audio", b"RIFF".hex()]
    assert found["old"] == found["new"] == ["histograms", "1 2 1", "2 3 2"]
    assert found["_hparams_/session_start_info"] == ["hparams", "bias=1", "name=adam", "rate=0.5"]
    assert [float(cell) for cell in found["pr"][1:5]] == pytest.approx([1, 0, 1, 0])

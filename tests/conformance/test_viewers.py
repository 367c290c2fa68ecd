"""The viewer helpers against the Python SDK and scikit-learn, and Python's outputs in a report."""

# The Python SDK reads annotations in its own way.
# mypy: disable-error-code="no-untyped-def, valid-type, type-arg, no-any-return"

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from kfp import dsl
from kfp.dsl import HTML, Artifact, ClassificationMetrics, Markdown, Metrics, Output
from sklearn import metrics


def examples(count, digits):
    random = np.random.default_rng(count)
    labels = np.append([0, 1], random.integers(0, 2, count))
    return labels, (labels + random.normal(size=len(labels))).round(digits)


@pytest.fixture
def logged(built, run):
    def log(labels, scores):
        given = {"labels": labels, "scores": scores, "predictions": (scores > 0.5).astype(int)}
        text = json.dumps(given, default=np.ndarray.tolist)
        done = run(built("//tests/conformance:log_classification"), input=text)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return log


@pytest.mark.parametrize(("count", "digits"), [(0, 9), (30, -2), (50, 0), (400, 9), (50_000, 1)])
def test_metadata_is_what_python_writes(logged, count, digits):
    labels, scores = examples(count, digits)
    fpr, tpr, thresholds = metrics.roc_curve(labels, scores)
    thresholds[0] = scores.max() + 1  # JSON has no infinity.
    expected = ClassificationMetrics()
    expected.log_roc_curve(fpr.tolist(), tpr.tolist(), thresholds.tolist())
    matrix = metrics.confusion_matrix(labels, scores > 0.5)
    expected.log_confusion_matrix(["no", "yes"], matrix.tolist())
    assert logged(labels, scores) == expected.metadata


def test_a_long_curve_keeps_its_points_and_its_area(logged):
    labels, scores = examples(100_000, 9)
    scores[:20_000] = 0.25  # A tie is a long jump.
    points = [
        (point["falsePositiveRate"], point["recall"], point["confidenceThreshold"])
        for point in logged(labels, scores)["confidenceMetrics"]
    ]
    assert len(points) <= 500
    assert set(points[1:]) <= set(zip(*metrics.roc_curve(labels, scores), strict=True))
    fpr, tpr, _ = zip(*points, strict=True)
    assert metrics.auc(fpr, tpr) == pytest.approx(metrics.roc_auc_score(labels, scores), abs=0.002)


@dsl.component(base_image="python:3.11", install_kfp_package=False)
def show(
    numbers: Output[Metrics],
    classes: Output[ClassificationMetrics],
    page: Output[HTML],
    notes: Output[Markdown],
    logs: Output[Artifact],
    mlpipeline_ui_metadata: Output[Artifact],
):
    import json
    from pathlib import Path

    from tensorboardX import SummaryWriter

    numbers.log_metric("f1", 0.8125)
    classes.log_confusion_matrix(["cat", "<dog>"], [[41, 9], [0, 50]])
    classes.log_roc_curve([0, 0.2, 1], [0, 0.9, 1], [2, 0.5, 0])
    Path(page.path).write_text("<h1>Page</h1><script>document.write('A script ran')</script>")
    Path(notes.path).write_text("# Notes\nIt is **good**.\n\n- one\n- two\n\na|b\n-|-\n1|2\n")
    with SummaryWriter(logs.path) as writer:
        for step in range(100):
            writer.add_scalar("loss", 1 / (step + 1), step)
    table = {"type": "table", "format": "csv", "header": ["city", "rides"], "storage": "inline"}
    viewers = [table | {"source": '"Rome, NY",12'}, {"type": "tensorboard", "source": logs.uri}]
    Path(mlpipeline_ui_metadata.path).write_text(json.dumps({"outputs": viewers}))


def test_the_report_shows_what_a_python_component_wrote(penstock, compiled, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    done = penstock("run", compiled(show), "--on-host")
    assert done.returncode == 0, done.stderr
    assert penstock("runs", "report", "-o", "report.html").returncode == 0
    report = (tmp_path / "report.html").read_text()
    assert "<td>0.8125" in report
    results = report.partition('id="results"')[2].partition("</section>")[0]
    for part in [
        "<th>&lt;dog&gt;",
        '%">41<td',
        "area 0.850",
        'sandbox="" srcdoc="&lt;h1&gt;Page',
        "It is <b>good</b>.",
        "<b>loss</b>",
        "<td>Rome, NY<td>12",
        "<b>TensorBoard</b>",
    ]:
        assert part in results

"""What the local runner adds to a task, beside xargs and beside the task's bare command."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness import Measurement, Report, build, measure, size

JOBS = len(os.sched_getaffinity(0))
REPEATS = 5
SHELL_TASKS = 1000
FAN_TASKS = 200
STUB_ITERATIONS = 100_000
COMPARED_RUNS = 1000
FOLDS = 5
SMALL_FILES = 100_000
IMPORTS = "import sys, numpy, sklearn.linear_model; open(sys.argv[2], 'w').write('1')"
SCORES = """
printf '{"artifacts": {"scores": {"artifacts": [{"metadata": %s}]} } }' >"$0" \\
  "$(printf '{"loss": 0.%s, "accuracy": 0.9%s, "recall": 0.8%s}' $$ $$ $$)"
"""
READS = """
import pathlib, sys
size = sum(len(file.read_text()) for file in pathlib.Path(sys.argv[1]).iterdir())
open(sys.argv[2], 'w').write(str(size))
"""


def shell_pipeline(with_outputs: bool) -> dict[str, object]:
    """IR with independent tasks. All are observed, and those with outputs are kept for reuse."""
    tasks = {
        f"task-{number}": {
            "taskInfo": {"name": f"task-{number}"},
            "componentRef": {"name": "comp-shell"},
            "cachingOptions": {"enableCache": True},
            "inputs": {"parameters": {"number": {"runtimeValue": {"constant": number}}}},
        }
        for number in range(SHELL_TASKS)
    }
    inputs = {"parameters": {"number": {"parameterType": "NUMBER_INTEGER"}}}
    component = {"executorLabel": "exec-shell", "inputDefinitions": inputs}
    command = ["sh", "-c", ":", "{{$.inputs.parameters['number']}}"]
    if with_outputs:
        component["outputDefinitions"] = inputs
        command[2] = 'echo $0 >"$1"'
        command.append("{{$.outputs.parameters['number'].output_file}}")
    return {
        "pipelineInfo": {"name": "shell"},
        "schemaVersion": "2.1.0",
        "root": {"dag": {"tasks": tasks}},
        "components": {"comp-shell": component},
        "deploymentSpec": {
            "executors": {"exec-shell": {"container": {"image": "busybox", "command": command}}}
        },
    }


def run_afresh(folder: Path, *command: object) -> Measurement:
    """Runs a pipeline in a new root, so with an empty cache."""
    return measure(*command, "--jobs", JOBS, "--root", tempfile.mkdtemp(dir=folder))


def commands_of(run: Measurement, count: int) -> list[list[str]]:
    """The commands of a run with --json, which must have run `count` tasks."""
    tasks = json.loads(run.output)["tasks"]
    commands = [task["command"] for task in tasks if task["state"] == "SUCCEEDED"]
    if len(commands) != count:
        sys.exit(f"{len(commands)} tasks ran, not {count}")
    return commands


def best(runs: Iterable[Measurement]) -> float:
    return min(run.seconds for run in runs)


def xargs_of(program: object, commands: list[list[str]], folder: Path) -> list[object]:
    """A command that starts the program with each command's arguments, and does nothing else."""
    arguments = folder / "arguments"
    arguments.write_text("".join(f"{word}\0" for command in commands for word in command[1:]))
    return ["xargs", "-0", "-a", arguments, "-P", JOBS, "-n", len(commands[0]) - 1, program]


def shell_tasks(report: Report, folder: Path, penstock: Path, with_outputs: bool) -> None:
    pipeline = folder / "shell.json"
    pipeline.write_text(json.dumps(shell_pipeline(with_outputs)))
    ours = [penstock, "run", pipeline, "--on-host"]
    commands = commands_of(run_afresh(folder, *ours, "--json"), SHELL_TASKS)

    def floor_run() -> Measurement:
        """An output is a new file each time, as it is in a run."""
        files = Path(tempfile.mkdtemp(dir=folder))
        fresh = [[*words[:4], *[str(files / words[3])] * with_outputs] for words in commands]
        return measure(*xargs_of("sh", fresh, folder))

    # In turns, so that both meet the same load on the machine.
    pairs = [(run_afresh(folder, *ours), floor_run()) for _ in range(REPEATS)]
    seconds, floor = map(best, zip(*pairs, strict=True))
    what = f"{SHELL_TASKS:,} shell tasks" + (" with an output each" if with_outputs else "")
    report.beside(what, seconds, "`xargs`", floor, at_most=2)


def python_step(folder: Path, code: str, data: Path) -> list[object]:
    """The arguments that run one step: `code`, with `data` and its output's file as arguments."""
    spec = folder / "step.yaml"
    command = [sys.executable, "-c", code, {"inputPath": "data"}, {"outputPath": "count"}]
    component = {
        "name": "step",
        "inputs": [{"name": "data", "type": "Dataset"}],
        "outputs": [{"name": "count", "type": "Integer"}],
        "implementation": {"container": {"image": "python", "command": command}},
    }
    spec.write_text(json.dumps(component))
    return [
        "run",
        spec,
        "--on-host",
        "--json",
        "--root",
        folder / "root",
        "--param",
        f"data={data}",
    ]


def observed_step(
    report: Report, penstock: Path, what: str, code: str, data: Path, target: float
) -> tuple[float, float]:
    """Measures one step. Returns its time when it runs, and when it is found cached."""
    with tempfile.TemporaryDirectory(dir=data.parent) as scratch:
        folder = Path(scratch)
        ours = [penstock, *python_step(folder, code, data)]
        bare = [sys.executable, "-c", code, data, folder / "count"]
        measure(*bare)
        first = measure(*ours).seconds
        commands = ([*ours, "--no-cache"], [*ours, "--no-observe"], bare)
        rounds = [[measure(*command) for command in commands] for _ in range(REPEATS)]
        hits = [measure(*ours) for _ in range(REPEATS)]
    if {json.loads(hit.output)["tasks"][0]["state"] for hit in hits} != {"CACHED"}:
        sys.exit(f"{what} was not cached: {hits[0].output}")
    seconds, unobserved, floor = map(best, zip(*rounds, strict=True))
    report.beside(what, seconds, "bare", floor)
    report.beside("… in a new root", first, "bare", floor)
    report.beside("… with `--no-observe`", unobserved, "bare", floor)
    report.beside("… cached", best(hits), "bare", floor)
    report.limit(f"{what}, beside --no-observe", seconds / unobserved, target)
    return seconds, best(hits)


def observed_steps(report: Report, folder: Path, penstock: Path) -> None:
    files = folder / "files"
    files.mkdir()
    what = "A step that imports scikit-learn"
    seconds, cached = observed_step(report, penstock, what, IMPORTS, files, 1.15)
    report.limit(f"{what}, cached beside run", cached / seconds, 0.1)

    for number in range(SMALL_FILES):
        (files / f"{number}.txt").write_text(f"{number:0100}")
    observed_step(report, penstock, f"A step that reads {SMALL_FILES:,} files", READS, files, 1.5)


def component_fan(report: Report, folder: Path, program: Path) -> None:
    ours = [program, "run", "--param", f"items={list(range(FAN_TASKS))}"]
    commands = commands_of(run_afresh(folder, *ours, "--json"), FAN_TASKS)
    xargs = xargs_of(program.with_name("nothing_program"), commands, folder)
    pairs = [(run_afresh(folder, *ours), measure(*xargs)) for _ in range(REPEATS)]
    seconds, floor = map(best, zip(*pairs, strict=True))
    report.beside(f"{FAN_TASKS} empty C++ tasks", seconds, "`xargs`", floor)


def stub_loop(report: Report, program: Path) -> None:
    run = measure(program, STUB_ITERATIONS)
    what = f"A test of {STUB_ITERATIONS:,} stubs"
    report.alone(what, run.seconds)
    report.alone("… memory", run.peak_mib, size)
    report.limit(f"{what}, MiB", run.peak_mib, 512)


def trial_pipeline() -> dict[str, object]:
    """IR that scores the struct `trial` on each fold. Each fold gives three metrics."""
    inputs = {"parameters": {"trial": {"parameterType": "STRUCT"}}}
    scores = {"artifacts": {"scores": {"artifactType": {"schemaTitle": "system.Metrics"}}}}
    tasks = {
        f"fold-{fold}": {
            "taskInfo": {"name": f"fold-{fold}"},
            "componentRef": {"name": "comp-fit"},
            "inputs": {"parameters": {"trial": {"componentInputParameter": "trial"}}},
        }
        for fold in range(FOLDS)
    }
    command = ["sh", "-c", SCORES, "{{$.outputs.output_file}}"]
    component = {"executorLabel": "fit", "inputDefinitions": inputs, "outputDefinitions": scores}
    return {
        "pipelineInfo": {"name": "trial"},
        "schemaVersion": "2.1.0",
        "root": {"inputDefinitions": inputs, "dag": {"tasks": tasks}},
        "components": {"comp-fit": component},
        "deploymentSpec": {
            "executors": {"fit": {"container": {"image": "busybox", "command": command}}}
        },
    }


def compared_runs(report: Report, folder: Path, penstock: Path) -> None:
    pipeline = folder / "trial.json"
    pipeline.write_text(json.dumps(trial_pipeline()))
    root = ["--root", folder / "compared"]
    for number in range(COMPARED_RUNS):
        trial = {"rate": (1 + number) / 1e4, "layers": number % 4, "optimizer": "sgd"}
        given = ["--param", f"trial={json.dumps(trial)}"]
        measure(penstock, "run", pipeline, "--on-host", *root, *given)
    compare = [penstock, "runs", "compare", *root, "--sort", "fold-0.loss"]
    runs = [measure(*compare) for _ in range(REPEATS)]
    heading, *rows = runs[0].output.splitlines()
    if len(rows) != COMPARED_RUNS or "trial.rate" not in heading.split():
        sys.exit(f"the comparison has {len(rows)} rows under {heading}")
    what = f"`runs compare` of {COMPARED_RUNS:,} runs"
    report.alone(what, best(runs))
    report.limit(f"{what}, seconds", best(runs), 1)


def main(folder: Path) -> None:
    penstock = build("//tools:penstock")
    fan = build("//tests/benchmarks:component_fan")
    loop = build("//tests/benchmarks:stub_loop")
    report = Report()
    for with_outputs in (False, True):
        shell_tasks(report, folder, penstock, with_outputs)
    component_fan(report, folder, fan)
    observed_steps(report, folder, penstock)
    stub_loop(report, loop)
    compared_runs(report, folder, penstock)
    report.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""What the local runner adds to a task, against xargs and the Python SDK's runner."""

import json
import os
import sys
import tempfile
from pathlib import Path

from harness import Measurement, Report, build, measure

JOBS = len(os.sched_getaffinity(0))
REPEATS = 5
SHELL_TASKS = 1000
FAN_TASKS = 200
STUB_ITERATIONS = 100_000


def shell_pipeline() -> dict[str, object]:
    """IR with independent tasks. Their arguments differ, so that none is a cache hit."""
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
    command = ["sh", "-c", ":", "{{$.inputs.parameters['number']}}"]
    return {
        "pipelineInfo": {"name": "shell"},
        "schemaVersion": "2.1.0",
        "root": {"dag": {"tasks": tasks}},
        "components": {"comp-shell": {"executorLabel": "exec-shell", "inputDefinitions": inputs}},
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


def report_best(report: Report, what: str, runs: list[Measurement]) -> float:
    seconds = min(run.seconds for run in runs)
    report.figure(what, seconds * 1000, "ms")
    report.figure("  CPU time", min(run.cpu_seconds for run in runs) * 1000, "ms")
    return seconds


def xargs_of(program: object, commands: list[list[str]], folder: Path) -> list[object]:
    """A command that starts the program with each command's arguments, and does nothing else."""
    arguments = folder / "arguments"
    arguments.write_text("".join(f"{word}\0" for command in commands for word in command[1:]))
    return ["xargs", "-0", "-a", arguments, "-P", JOBS, "-n", len(commands[0]) - 1, program]


def shell_tasks(report: Report, folder: Path, penstock: Path) -> None:
    pipeline = folder / "shell.json"
    pipeline.write_text(json.dumps(shell_pipeline()))
    ours = [penstock, "run", pipeline, "--on-host"]
    xargs = xargs_of("sh", commands_of(run_afresh(folder, *ours, "--json"), SHELL_TASKS), folder)

    # In turns, so that both meet the same load on the machine.
    pairs = [(run_afresh(folder, *ours), measure(*xargs)) for _ in range(REPEATS)]
    seconds = report_best(report, f"{SHELL_TASKS:,} shell tasks", [pair[0] for pair in pairs])
    floor = report_best(report, f"xargs -P {JOBS}", [pair[1] for pair in pairs])
    report.at_most("  Penstock takes", seconds / floor, "times", 2)


def component_fan(report: Report, folder: Path, program: Path) -> None:
    ours = [program, "run", "--param", f"items={list(range(FAN_TASKS))}"]
    commands = commands_of(run_afresh(folder, *ours, "--json"), FAN_TASKS)
    xargs = xargs_of(program.with_name("nothing_program"), commands, folder)
    runs = [run_afresh(folder, *ours) for _ in range(REPEATS)]
    seconds = report_best(report, f"fan of {FAN_TASKS} C++ components", runs)
    report_best(report, f"xargs -P {JOBS}", [measure(*xargs) for _ in range(REPEATS)])

    # Python components start the python3 that is first on PATH.
    path = f"PATH={Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = Path(__file__).with_name("python_fan.py")
    peer = measure("env", path, sys.executable, script, FAN_TASKS, folder / "python", cwd=folder)
    python = float(peer.output.splitlines()[-1])
    report.figure(f"kfp.local, fan of {FAN_TASKS} Python components", python * 1000, "ms")
    report.at_least("  Penstock is faster by", python / seconds, "times", 20)


def stub_loop(report: Report, program: Path) -> None:
    run = measure(program, STUB_ITERATIONS)
    report_best(report, f"loop of {STUB_ITERATIONS:,} stubs", [run])
    report.at_most("  peak memory", run.peak_mib, "MiB", 512)


def main(folder: Path) -> None:
    penstock = build("//tools:penstock")
    fan = build("//tests/benchmarks:component_fan")
    loop = build("//tests/benchmarks:stub_loop")
    report = Report()
    shell_tasks(report, folder, penstock)
    component_fan(report, folder, fan)
    stub_loop(report, loop)
    report.exit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

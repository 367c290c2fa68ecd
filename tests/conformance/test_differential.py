"""Runs what the Python SDK compiles from generated programs, against their direct evaluation."""

import json
import os
import runpy
from collections import Counter
from pathlib import Path

import yaml
from kfp.compiler import Compiler

Builder = runpy.run_path(str(Path(__file__).parents[1] / "differential/python_sdk.py"))["Builder"]
WANTED = int(os.environ.get("PENSTOCK_PROGRAMS", "20"))


def dangling_references(spec):
    """The parameters that IR reads but does not declare, found without Penstock."""
    components = spec["components"]
    for group in spec["root"], *components.values():
        tasks = group.get("dag", {}).get("tasks", {})
        declared = group.get("inputDefinitions", {}).get("parameters", {})
        for task in tasks.values():
            for source in task.get("inputs", {}).get("parameters", {}).values():
                if (name := source.get("componentInputParameter")) and name not in declared:
                    yield name
                if output := source.get("taskOutputParameter"):
                    producer = components[tasks[output["producerTask"]]["componentRef"]["name"]]
                    made = producer.get("outputDefinitions", {}).get("parameters", {})
                    if output["outputParameterKey"] not in made:
                        yield output["outputParameterKey"]


def test_ir_from_python_runs_as_the_program_means(built, run, tmp_path):
    tool = [built("//tests/differential"), "--python"]
    programs = run(*tool, "--print", "--count", 4 * WANTED, check=True).stdout.splitlines()
    refusals = Counter[str]()
    differences = []
    compiled = 0
    for seed, line in enumerate(programs):
        ir = tmp_path / f"{seed}.yaml"
        try:
            Compiler().compile(Builder().pipeline(json.loads(line)), str(ir))
        except Exception as error:  # The SDK refuses with exceptions of every kind.
            refusals[f"{type(error).__name__}: {str(error)[:60]}"] += 1
            continue
        one = [*tool, "--first", seed, "--count", 1, "--scratch", tmp_path / "runs"]
        theirs = run(*one, "--ir", ir)
        if dangling := list(dangling_references(yaml.load(ir.read_text(), yaml.CSafeLoader))):
            assert any(name in theirs.stdout for name in dangling), f"{ir} was not refused"
            refusals["wrote IR with a dangling reference"] += 1
            continue
        for result in run(*one), theirs:
            if result.returncode:
                differences.append(f"{result.args[-1]}: {result.stdout}{result.stderr}")
        compiled += 1
        if compiled == WANTED:
            break
    print(f"Python compiled {compiled} and failed on {refusals.total()}: {refusals.most_common()}")
    assert not differences, "\n".join(differences)
    assert compiled == WANTED

"""Each limit of docs/reference/limits.md that a program reaches, just past it, under a memory cap.

//tests/integration/limits has those that only C++ reaches.
"""

import json
import os
import resource
import struct

import pytest
from kfp_server import Reply

KIB, MIB, GIB = 2**10, 2**20, 2**30
# Less than most limits on files, so a program that reads before it refuses fails.
CAP = 128 * MIB
# Parsing this many levels would pass the cap.
FAR = 4_000_000


@pytest.fixture
def capped(penstock):
    """capped(*arguments, cap=) is `penstock` with at most `cap` bytes of heap and stacks."""

    def run_capped(*arguments, cap=CAP):
        return penstock(
            *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        )

    return run_capped


@pytest.fixture
def save(tmp_path):
    """save(content, name, size=) writes text, bytes or JSON, and then a hole up to `size`."""

    def save_file(content, name="file.yaml", size=None):
        text = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        if size:
            os.truncate(tmp_path / name, size)
        return name

    return save_file


def accepted(result):
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def refusal(result):
    assert result.returncode == 1, result.stderr[:2000]
    return result.stderr


def too_long(limit):
    return f"is longer than the limit of {limit} bytes"


def lists(depth):
    return "[" * depth + "]" * depth


def spec(*command, **fields):
    return {"implementation": {"container": {"image": "i", "command": command}}, **fields}


def graph(**references):
    tasks = {name: {"componentRef": reference} for name, reference in references.items()}
    return {"name": "graph", "implementation": {"graph": {"tasks": tasks}}}


def pipeline(*command, output=None, **task):
    """IR of one task. `output` is the type of its parameter 'y', if it has one."""
    component = {"executorLabel": "exec"}
    if output:
        component["outputDefinitions"] = {"parameters": {"y": {"parameterType": output}}}
    step = {"componentRef": {"name": "comp"}, "taskInfo": {"name": "step"}, **task}
    return {
        "schemaVersion": "2.1.0",
        "pipelineInfo": {"name": "limits"},
        "deploymentSpec": {
            "executors": {"exec": {"container": {"image": "i", "command": command}}}
        },
        "components": {"comp": component},
        "root": {"dag": {"tasks": {"step": step}}},
    }


def writer(script, output, place="{{$.outputs.parameters['y'].output_file}}"):
    return pipeline("sh", "-c", script, place, output=output)


@pytest.mark.parametrize("verb", ["check", "compile", "run", "graph", "generate --out out"])
def test_size_of_a_spec_or_ir(verb, capped, save):
    file = save("name: big\n", size=256 * MIB + 1)
    assert f"{file} {too_long(256 * MIB)}" in refusal(capped(*verb.split(), file))


def test_size_of_a_file_that_has_no_end(capped):
    assert too_long(256 * MIB) in refusal(capped("check", "/dev/zero", cap=GIB))


def test_size_of_a_host_access_file(capped, save):
    access = save("{}", "access.json", size=256 * MIB + 1)
    done = capped("run", save(pipeline("true")), "--host-access", access)
    assert f"{access} {too_long(256 * MIB)}" in refusal(done)


@pytest.mark.parametrize("form", ["a: {}", '{{"a": {}}}'], ids=["YAML", "JSON"])
def test_nesting_of_a_file(form, capped, save):
    def check(depth):
        return refusal(capped("check", save(form.format(lists(depth - 1)))))

    assert "nest more than" not in check(200)
    assert "nest more than 200 deep" in check(201)
    assert "nest more than 200 deep" in check(FAR)


def test_growth_through_aliases(capped, save):
    def check(copies, cap=CAP):
        text = f"a: &a {'x' * MIB}\nb: [{', '.join(['*a'] * copies)}]\n"
        return refusal(capped("check", save(text), cap=cap))

    # The anchor keeps a copy too.
    assert "aliases" not in check(64 + 8, cap=GIB)
    assert check(64 + 8, cap=32 * MIB) == "error: out of memory\n"
    assert "aliases expand to more than 64 MiB" in check(64 + 10)


def test_aliases_of_aliases(capped, save):
    levels = [f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60)]
    done = capped("check", save("\n".join(["a0: &a0 x", *levels])))
    assert "aliases expand to more than 64 MiB" in refusal(done)


def test_nesting_of_graphs(capped, save):
    def check(depth):
        children = ["--child", f"0={save(spec('true'), '0.yaml')}"]
        for n in range(1, depth + 1):
            children += ["--child", f"{n}={save(graph(a={'name': str(n - 1)}), f'{n}.yaml')}"]
        return capped("check", f"{depth}.yaml", *children)

    accepted(check(32))
    assert "graphs are nested more than 32 deep" in refusal(check(33))


def test_size_of_one_child(capped, save):
    child = save("name: big\n", "child.yaml", size=64 * MIB + 1)
    done = capped("check", save(graph(a={"name": "c"})), "--child", f"c={child}", cap=32 * MIB)
    assert f"{child} {too_long(64 * MIB)}" in refusal(done)


def test_size_of_all_children(capped, save):
    child = save(json.dumps(spec("true")).ljust(MIB), "child.yaml")

    def check(uses):
        parent = graph(**{f"t{n}": {"name": "c"} for n in range(uses)})
        return capped("check", save(parent), "--child", f"c={child}")

    accepted(check(64))
    assert "children add up to more than 64 MiB" in refusal(check(65))


def test_optional_inputs_in_one_argument(capped, save):
    def compile_spec(count):
        inputs = [{"name": f"x{n}", "type": "String", "optional": True} for n in range(count)]
        argument = {"concat": [{"inputValue": port["name"]} for port in inputs]}
        return capped("compile", save(spec("echo", argument, inputs=inputs)))

    accepted(compile_spec(8))
    assert "depends on more than 8 inputs" in refusal(compile_spec(9))


def test_nesting_of_a_condition(capped, save):
    def check(depth):
        condition = "(" * (depth - 1) + "true" + ")" * (depth - 1)
        return capped("check", save(pipeline("true", triggerPolicy={"condition": condition})))

    accepted(check(100))
    assert "nests more than 100 deep" in refusal(check(101))


def test_nesting_of_a_placeholder(capped, save):
    def check(depth):
        return capped("check", save(pipeline('{"Concat":[' * depth + '"x"' + "]}" * depth)))

    accepted(check(100))
    assert "placeholders nest more than 100 deep" in refusal(check(101))
    assert "placeholders nest more than 100 deep" in refusal(check(FAR // 8))


def test_nesting_of_the_items_of_a_loop(capped, save):
    def check(depth):
        loop = {"itemInput": "item", "items": {"raw": lists(depth)}}
        return capped("check", save(pipeline("true", parameterIterator=loop)))

    accepted(check(200))
    assert "items nest more than 200 deep" in refusal(check(201))
    assert "items nest more than 200 deep" in refusal(check(FAR))


def test_nesting_of_an_input(capped, save):
    ir = pipeline("true")
    ir["root"]["inputDefinitions"] = {"parameters": {"x": {"parameterType": "LIST"}}}

    def run(value):
        return capped("run", save(ir), "--on-host", "--param", f"x={value}")

    accepted(run(lists(200)))
    accepted(run(json.dumps(['\\"' + "[" * 201, *[[]] * 201])))
    assert "must nest at most 200 deep" in refusal(run(lists(201)))


@pytest.mark.parametrize("depth", [201, FAR])
def test_nesting_of_an_output(depth, capped, save):
    save(lists(depth), "value")
    done = capped("run", save(writer('cp value "$0"', "LIST")), "--on-host")
    assert "output 'y' must nest at most 200 deep" in refusal(done)


@pytest.mark.parametrize("depth", [201, FAR])
def test_nesting_of_text_that_a_selector_parses(depth, capped, save):
    save(lists(depth), "value")
    ir = writer('cp value "$0"', "STRING")
    selected = {
        "taskOutputParameter": {"producerTask": "step", "outputParameterKey": "y"},
        "parameterExpressionSelector": "parseJson(string_value)[0]",
    }
    ir["root"]["dag"]["tasks"]["next"] = {
        "componentRef": {"name": "comp"},
        "dependentTasks": ["step"],
        "inputs": {"parameters": {"x": selected}},
    }
    assert "a value nests more than 200 deep" in refusal(capped("run", save(ir), "--on-host"))


@pytest.mark.parametrize(
    "place", ["{{$.outputs.parameters['y'].output_file}}", "{{$.outputs.output_file}}"]
)
def test_size_of_an_output(place, capped, save):
    ir = writer(f'truncate -s {256 * MIB + 1} "$0"', "STRING", place)
    assert too_long(256 * MIB) in refusal(capped("run", save(ir), "--on-host"))


def test_size_of_an_argument(capped, save):
    def run(size):
        return capped("run", save(pipeline("true", "x" * (size - len("\0")))), "--on-host")

    accepted(run(128 * KIB))
    assert "Linux takes 128 KiB in one argument" in refusal(run(128 * KIB + 1))


def test_a_program_larger_than_memory_is_hashed(capped, save, tmp_path):
    program = tmp_path / save("#!/bin/sh\nexit 0\n", "program", size=4 * GIB + 1)
    program.chmod(0o755)
    ir = save(pipeline(str(program)))
    for state in ("SUCCEEDED", "CACHED"):
        done = capped("run", ir, "--on-host", "--json", "--reuse", "step")
        assert [task["state"] for task in json.loads(accepted(done))["tasks"]] == [state]


def test_size_of_an_event(capped, save):
    from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import masked_crc32c

    length = struct.pack("<Q", GIB + 1)
    header = length + struct.pack("<I", masked_crc32c(length))
    save(header, "events.out.tfevents.1", size=len(header) + GIB + 1 + 4)
    assert f"claims {GIB + 1} bytes, and the limit is {GIB}" in refusal(capped("events", "."))


def test_size_of_a_fitted_transform(capped, save):
    fitted = save("PENSTOCK-TRANSFORM\n", "fitted", size=16 * GIB + 1)
    done = capped("transform", fitted, save("x\n1\n", "in.csv"), "-o", "out.csv")
    assert f"{fitted} {too_long(16 * GIB)}" in refusal(done)


@pytest.fixture
def copy_x(built, run, capped, save):
    """copy_x(csv) copies the column 'x' of that text with `penstock transform`."""
    accepted(run(built("//tests/conformance:save_copier"), save("x\n1\n", "in.csv"), "copier"))
    return lambda csv: capped(
        "transform", "copier", save(csv, "in.csv"), "-o", "out.csv", "--jobs", 1, cap=GIB
    )


@pytest.mark.parametrize("end", ["", "\n2,b\n"], ids=["last row", "other row"])
def test_size_of_a_csv_row(end, copy_x):
    def copy(size):
        return copy_x("x,y\n" + "1,".ljust(size, "a") + end)

    accepted(copy(64 * MIB))
    assert "the row on line 2 is longer than the limit of 64 MiB" in refusal(copy(64 * MIB + 1))


def test_columns_of_a_csv_file(copy_x):
    def copy(columns):
        return copy_x("x" + "".join(f",c{n}" for n in range(1, columns)) + "\n")

    accepted(copy(100_000))
    assert "more than the limit of 100000 columns" in refusal(copy(100_001))


@pytest.fixture
def remote(capped, kfp_server, monkeypatch):
    """remote(*arguments) is `capped` with kfp_server as the host."""
    for name in ("NAMESPACE", "TOKEN"):
        monkeypatch.delenv(f"PENSTOCK_{name}", raising=False)
    return lambda *arguments, **options: capped(*arguments, "--host", kfp_server.url, **options)


def test_size_of_a_token_file(remote, save):
    def list_runs(size):
        return remote("cluster", "list", "--token-file", save("t".ljust(size), "token"))

    accepted(list_runs(64 * KIB))
    assert f"token {too_long(64 * KIB)}" in refusal(list_runs(64 * KIB + 1))


def test_size_of_an_answer(remote, kfp_server):
    kfp_server.inject(Reply(200, b"{}".ljust(64 * MIB + 1)), "GET", "runs")
    done = remote("cluster", "list", cap=256 * MIB)
    assert f"the answer is longer than {64 * MIB} bytes" in refusal(done)


def test_size_of_submitted_ir(remote, save, kfp_server):
    done = remote("submit", save(pipeline("echo", "x" * 32 * MIB)), cap=GIB)
    assert "limit of 32 MiB" in refusal(done)
    assert [request.path for request in kfp_server.sent("POST")] == ["experiments"]


@pytest.mark.parametrize(
    ("most", "past", "cause"),
    [
        (lists(100), lists(101), "nested deeper than 100"),
        (f"[{2**53}]", f"[{2**53 + 1}]", "past 2^53"),
    ],
    ids=["nesting", "integer"],
)
def test_a_submitted_parameter(most, past, cause, remote, save, kfp_server):
    ir = pipeline("true")
    ir["root"]["inputDefinitions"] = {"parameters": {"x": {"parameterType": "LIST"}}}
    assert cause in refusal(remote("submit", save(ir), "--param", f"x={past}"))
    assert not kfp_server.sent("POST", "runs")
    accepted(remote("submit", save(ir), "--param", f"x={most}"))

"""Writes a generated program (see program.h) with the Python SDK."""

# The SDK is driven through signatures that are made at run time.
# ruff: noqa: ANN401

import functools
import inspect
import json
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from kfp import dsl

Node = dict[str, Any]

TYPES: dict[str, Any] = {
    "text": str,
    "integer": int,
    "real": float,
    "flag": bool,
    "record": dict,
    "file": dsl.Input[dsl.Dataset],
    "files": dsl.Input[list[dsl.Dataset]],
    "status": dsl.PipelineTaskFinalStatus,
}
OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
REQUIRED = inspect.Parameter.empty


def _declare(
    function: Any, name: str, parameters: list[tuple[str, Any, Any]], returns: Any = REQUIRED
) -> Any:
    """Gives `function` a name and parameters, each a name, a type and a default."""
    function.__name__ = name
    function.__signature__ = inspect.Signature(
        [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for key, kind, default in parameters
        ],
        return_annotation=returns,
    )
    return function


def _component(task: Node) -> Any:
    sorts = [term["sort"] for term in task["arguments"]]
    result = task["results"][0]["sort"]
    form = f"{task['id']}(%s)" if sorts[0] == "text" else "%s"
    script = f"""[ ${{KFP_RETRY_INDEX:-0}} -ge {task["failures"]} ]; printf '{form}' "$2" >"$1\""""

    def container(out: Any, first: Any, *_: Any) -> Any:
        path = out.path if result == "file" else out
        return dsl.ContainerSpec(image="shell", command=["sh", "-ec", script, "task", path, first])

    output = (
        dsl.Output[dsl.Dataset] if result == "file" else dsl.OutputPath(TYPES.get(result, list))
    )
    default = "fallback" if task["ignores_failure"] else REQUIRED
    inputs = [(f"p{i}", TYPES.get(sort, list), default) for i, sort in enumerate(sorts)]
    return dsl.container_component(
        _declare(container, f"user_{task['id']}", [("out", output, REQUIRED), *inputs])
    )


def _is_default(call: Node, term: Node) -> bool:
    return bool(call["uses_defaults"] and term["op"] == "constant")


class Builder:
    """Builds one program. Sub-pipelines are defined first, since definitions cannot nest."""

    def __init__(self) -> None:
        # A result of a scope is made anew for each use, as users write it.
        self._values: dict[int, Callable[[], Any]] = {}
        self._tasks: dict[int, Any] = {}
        self._pipelines: dict[int, Any] = {}

    def pipeline(self, call: Node) -> Any:
        """The pipeline function of a program or a sub-pipeline."""
        body = call["bodies"][0]
        self._define_inner(body)
        fields = [
            (f"p{i}", dsl.Dataset if result["sort"] == "file" else TYPES.get(result["sort"], list))
            for i, result in enumerate(call["results"])
        ]
        outputs: Any = NamedTuple("Outputs", fields)  # type: ignore[misc]

        def function(*inputs: Any) -> Any:
            for parameter, value in zip(call["parameters"], inputs, strict=True):
                self._bind(parameter, value)
            results = self._block(body)
            return outputs(*results) if results else None

        parameters = [
            (
                f"v{parameter['id']}",
                TYPES.get(parameter["sort"], list),
                term["value"] if _is_default(call, term) else REQUIRED,
            )
            for parameter, term in zip(call["parameters"], call["arguments"], strict=True)
        ]
        return dsl.pipeline(
            _declare(function, f"sub_{call['id']}", parameters, outputs if fields else REQUIRED)
        )

    def _define_inner(self, block: Node) -> None:
        for statement in block["statements"]:
            if statement["kind"] == "pipeline":
                self._pipelines[statement["id"]] = self.pipeline(statement)
            else:
                for body in statement["bodies"]:
                    self._define_inner(body)

    def _bind(self, variable: Node, value: Any) -> None:
        self._values[variable["id"]] = lambda: value

    def _value(self, term: Node) -> Any:
        parts = [self._value(part) for part in term["parts"]]
        match term["op"]:
            case "constant":
                return term["value"]
            case "variable":
                return self._values[term["value"]]()
            case "field":
                return getattr(parts[0], term["value"])
            case "convert":
                return parts[0]
            case "list":
                return parts
            case "record":
                return dict(zip(("label", "n", "tags"), parts, strict=True))
            case "text":
                return "".join(json.dumps(p) if isinstance(p, bool) else str(p) for p in parts)
        return OPERATORS[term["op"]](*parts)

    def _block(self, block: Node) -> list[Any]:
        for statement in block["statements"]:
            getattr(self, "_add_" + statement["kind"])(statement)
        return [self._value(term) for term in block["results"]]

    def _finish(self, statement: Node, task: Any) -> Any:
        self._tasks[statement["id"]] = task
        task.after(*(self._tasks[earlier] for earlier in statement["after"]))
        if statement["retries"]:
            task.set_retry(statement["retries"])
        if statement["ignores_failure"]:
            task.ignore_upstream_failure()
        for i, result in enumerate(statement["results"]):
            self._bind(result, task.outputs["out" if statement["kind"] == "task" else f"p{i}"])
        return task

    def _add_task(self, task: Node) -> Any:
        arguments = {
            f"p{i}": self._value(term)
            for i, term in enumerate(task["arguments"])
            if term["op"] != "status"
        }
        return self._finish(task, _component(task)(**arguments))

    def _add_pipeline(self, call: Node) -> None:
        arguments = {
            f"v{parameter['id']}": self._value(term)
            for parameter, term in zip(call["parameters"], call["arguments"], strict=True)
            if not _is_default(call, term)
        }
        self._finish(call, self._pipelines[call["id"]](**arguments))

    def _add_import(self, statement: Node) -> None:
        uri = self._value(statement["arguments"][0])
        self._bind(statement["results"][0], dsl.importer(uri, dsl.Dataset).output)

    def _add_exit(self, scope: Node) -> None:
        with dsl.ExitHandler(self._add_task(scope["bodies"][1]["statements"][0])):
            self._block(scope["bodies"][0])

    def _add_loop(self, loop: Node) -> None:
        with dsl.ParallelFor(self._value(loop["arguments"][0])) as item:
            self._bind(loop["parameters"][0], item)
            results = self._block(loop["bodies"][0])
        for variable, result in zip(loop["results"], results, strict=True):
            self._values[variable["id"]] = functools.partial(dsl.Collected, result)

    def _add_if(self, choice: Node) -> None:
        tests = [self._value(term) for term in choice["arguments"]]
        branches = []
        for i, body in enumerate(choice["bodies"]):
            with dsl.Else() if i == len(tests) else (dsl.Elif if i else dsl.If)(tests[i]):
                branches.append(self._block(body))
        for variable, *results in zip(choice["results"], *branches, strict=True):
            self._values[variable["id"]] = functools.partial(dsl.OneOf, *results)

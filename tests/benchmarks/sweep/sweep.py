"""Compiles the pipeline of sweep.cc with the Python SDK: sweep.py OUT."""

import sys
from pathlib import Path

from kfp import compiler, components, dsl

split, train, evaluate, publish = (
    components.load_component_from_file(str(Path(__file__).with_name(f"{name}.yaml")))
    for name in ("split", "train", "evaluate", "publish")
)


@dsl.pipeline(name="sweep")
def sweep(source: str = "unedited.csv", rates: list[float] = [0.01, 0.1, 1.0]) -> None:  # noqa: B006
    parts = split(source=source)
    with dsl.ParallelFor(rates) as rate:
        model = train(data=parts.outputs["train"], rate=rate).output
        score = evaluate(model=model, data=parts.outputs["test"])
        with dsl.If(score.output >= 0.8):
            publish(model=model)


compiler.Compiler().compile(sweep, sys.argv[1])

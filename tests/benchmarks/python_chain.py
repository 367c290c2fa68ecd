"""The chain of compile_shapes.cc in the Python SDK: python_chain.py TASKS OUT."""

import sys
import time
from pathlib import Path

from kfp import compiler, components, dsl

begin = time.perf_counter()
increment = components.load_component_from_file(str(Path(__file__).with_name("increment.yaml")))


@dsl.pipeline(name="chain")
def chain(start: int) -> int:
    number = start
    for _ in range(int(sys.argv[1])):
        number = increment(number=number).outputs["sum"]
    return number


compiler.Compiler().compile(chain, sys.argv[2])
print(time.perf_counter() - begin)

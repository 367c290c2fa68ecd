"""The fan of component_fan.cc under kfp.local: python_fan.py TASKS ROOT.

The last line of its output is the seconds that the run took.
"""

import sys
import time

from kfp import dsl, local


@dsl.component(base_image="python:3.12", install_kfp_package=False)
def nothing(number: int) -> None:
    pass


@dsl.pipeline(name="fan")
def fan(items: list[int]) -> None:
    with dsl.ParallelFor(items) as item:
        nothing(number=item)


local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=sys.argv[2])
begin = time.perf_counter()
fan(items=list(range(int(sys.argv[1]))))
print(time.perf_counter() - begin)

"""A step that the build compiles. It imports a module, which the build must watch too."""

from kfp import dsl
from settings import IMAGE


@dsl.component(base_image=IMAGE, install_kfp_package=False)
def add(a: int, b: int) -> int:
    return a + b

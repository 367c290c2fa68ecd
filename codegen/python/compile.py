"""Compiles one component or pipeline of a Python file to IR, for penstock_python_component."""

import argparse
import importlib.util
import os
import re
import sys
from pathlib import Path
from types import ModuleType


def load(source: Path) -> ModuleType:
    """Imports the file as its neighbours would, so what it keeps for `__main__` does not run."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(source.parent))
    spec = importlib.util.spec_from_file_location(source.stem, source)
    if spec is None or spec.loader is None:
        sys.exit(f"{source}: error: the name of a Python file must end in .py")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(source.stem, module)
    spec.loader.exec_module(module)
    return module


def makefile_rule(target: Path, source: Path, others: set[str]) -> str:
    """Says that `target` depends on the modules under the source's folder, but for `others`."""
    files = [getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - others]
    own = sorted({file for file in files if file and Path(file).is_relative_to(source.parent)})
    words = [re.sub("([ #])", r"\\\1", path).replace("$", "$$") for path in [str(target), *own]]
    return f"{words[0]}: {' '.join(words[1:])}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("function")
    parser.add_argument("out", type=Path)
    parser.add_argument("--depfile", type=Path)
    arguments = parser.parse_args()
    source, out = arguments.source, arguments.out.absolute()

    try:
        from kfp import compiler
        from kfp.dsl.base_component import BaseComponent
    except ImportError as error:
        sys.exit(
            f"{source}: error: {sys.executable} cannot import Kubeflow's Python SDK: {error}\n"
            "  note: install kfp for it, or name another interpreter in PENSTOCK_PYTHON"
        )
    others = set(sys.modules)
    module = load(source.absolute())
    steps = {name: step for name, step in vars(module).items() if isinstance(step, BaseComponent)}
    if arguments.function not in steps:
        sys.exit(
            f"{source}: error: it has no component or pipeline named '{arguments.function}'\n"
            f"  note: it has {', '.join(steps) or 'none'}"
        )
    draft = out.with_suffix(".draft.yaml")
    compiler.Compiler().compile(steps[arguments.function], str(draft))
    if arguments.depfile:
        arguments.depfile.write_text(makefile_rule(out, source.absolute(), others))
    os.replace(draft, out)


if __name__ == "__main__":
    main()

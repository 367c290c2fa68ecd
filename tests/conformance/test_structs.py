"""A spec's structs and enums, with a Pydantic component of the Python SDK, and with CMake."""

import json
import os
import sys
from pathlib import Path

from kfp import compiler, dsl

CHECKOUT = Path(__file__).resolve().parents[2]

# The component's program imports these. Strict integers refuse 2.0.
# The models have no `warmup`, so Python's result lacks a field that has a default.
MODELS = """
from typing import Literal, Optional
from pydantic import BaseModel, StrictInt

class Stage(BaseModel):
    epochs: StrictInt
    tag: str
    frozen: Optional[list[bool]] = None

class Trial(BaseModel):
    rate: float
    layers: StrictInt
    optimizer: Literal["sgd", "adam", "1-cycle"]
    seed: Optional[StrictInt] = None
    stages: list[Stage]
    cooldown: Optional[Stage] = None
"""

COMPONENT = """
def deepen(trial: Trial, used: str) -> Trial:
    from trial_models import Stage

    assert isinstance(trial, Trial) and used == "sgd"
    stages = [*trial.stages, Stage(epochs=10**15, tag="long")]
    changes = {"layers": trial.layers + 1, "seed": trial.seed + 1, "optimizer": "1-cycle"}
    return trial.model_copy(update=changes | {"stages": stages})
"""


def test_a_struct_goes_to_pydantic_and_back_with_its_integers(built, run, tmp_path, monkeypatch):
    (tmp_path / "trial_models.py").write_text(MODELS)
    (tmp_path / "deepening.py").write_text("from trial_models import *\n" + COMPONENT)
    monkeypatch.syspath_prepend(tmp_path)
    from deepening import deepen

    component = dsl.component(deepen, base_image="python:3.11", install_kfp_package=False)
    compiler.Compiler().compile(component, str(tmp_path / "deepen.yaml"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    flags = ["--on-host", "--json", f"--param=seed={2**53 - 2}"]
    program = built("//tests/conformance/structs")
    done = run(program, "run", *flags)

    assert done.returncode == 0, done.stderr
    outputs = json.loads(done.stdout)["outputs"]
    assert outputs == {
        "trial": {
            "rate": 2,
            "layers": 3,
            "optimizer": "1-cycle",
            "seed": 2**53 - 1,
            "warmup": {"epochs": 5, "tag": "warm"},
            "stages": [
                {"epochs": 1, "tag": "it's {{plain}}", "frozen": []},
                {"epochs": 10**15, "tag": "long"},
            ],
        },
        "has_cooldown": False,
        "warmup": 5,
    }
    assert isinstance(outputs["trial"]["seed"], int)


def test_cmake_generates_again_when_an_import_changes(built, run, tmp_path):
    project = tmp_path / "a project"
    project.mkdir()
    (project / "base.yaml").write_text("types: {Mode: {enum: [fast]}}")
    (project / "ml.yaml").write_text("imports: [base.yaml]\ntypes: {Trial: {mode: Mode}}")
    (project / "fit.yaml").write_text(
        "imports: [ml.yaml]\ninputs: [{name: trial, type: Trial}]\n"
        "implementation: {container: {image: busybox}}"
    )
    # Only the generator runs, so the libraries of the release archive can be empty.
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(types NONE)
        add_executable(penstock::penstock IMPORTED)
        set_target_properties(penstock::penstock PROPERTIES
          IMPORTED_LOCATION "{built("//tools:penstock")}")
        add_library(penstock::sdk INTERFACE IMPORTED)
        add_library(penstock::component INTERFACE IMPORTED)
        include("{CHECKOUT}/tools/packaging/PenstockFunctions.cmake")
        penstock_types(ml SPEC ml.yaml)
        penstock_component(fit SPEC fit.yaml)
    """)
    cmake = Path(run(CHECKOUT / "tools/environment").stdout.strip()) / "bin/cmake"
    build = project / "build"
    run(cmake, "-S", project, "-B", build, check=True)

    def headers():
        run(cmake, "--build", build, "--target", "ml_generated", "fit_generated", check=True)
        names = ["ml.generated/ml.h", "ml.generated/ml.body.h", "fit.generated/fit.h"]
        return [(build / name).read_text() for name in names]

    assert all("kFast" in text and "kSlow" not in text for text in headers())
    (project / "base.yaml").write_text("types: {Mode: {enum: [fast, slow]}}")
    assert all("kSlow" in text for text in headers())

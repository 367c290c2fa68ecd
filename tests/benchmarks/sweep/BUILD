# The pipeline of which `tools/bench compile` edits a copy.

load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")

COMPONENTS = [
    "evaluate",
    "publish",
    "split",
    "train",
]

[penstock_component(
    name = name,
    spec = name + ".yaml",
) for name in COMPONENTS]

penstock_pipeline(
    name = "sweep",
    srcs = ["sweep.cc"],
    deps = COMPONENTS,
)

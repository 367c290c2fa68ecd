load(":defs.bzl", "archive_library")

# The targets of the CMake package. Those called internal_* serve its functions, and are no API.
LIBRARIES = {
    "analysis": [
        "//components/analysis:function",
        "//runtime/analysis",
    ],
    "analysis_io": [
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "//runtime/analysis:validate",
    ],
    "arrow": [
        "@arrow",
        "@arrow//:parquet",
    ],
    "client": ["//runtime/client"],
    "client_view": ["//runtime/client/view"],
    "compiler": [
        "//compiler",
        "//compiler:outline",
        "//compiler/spec",
    ],
    "component": [
        "//codegen:body_deps",
        "//runtime/component:viewers",
    ],
    "internal_analysis_plan": ["//components/analysis:internal_plan_main"],
    "internal_analysis_steps": [
        "//components/analysis:internal_analyze",
        "//components/analysis:internal_rounds",
        "//components/analysis:internal_transform",
    ],
    "pipeline_main": ["//tools/cli:pipeline_main"],
    "row": ["//runtime/analysis:row"],
    "runner": ["//runtime/runner"],
    "sdk": [
        "//sdk",
        "//sdk:kubernetes",
    ],
    "tensorboard": [
        "//runtime/tensorboard:reader",
        "//runtime/tensorboard:writer",
    ],
    "tensorboard_board": ["//components/tensorboard:board"],
    "tensorboard_component": ["//components/tensorboard"],
    "tensorboard_live": ["//runtime/tensorboard/live"],
    "testing": [
        "//tools/testing",
        "@googletest//:gtest_main",
    ],
    "watson_train": ["//components/watson:train"],
}

[
    archive_library(
        name = name,
        testonly = True,
        tags = ["manual"],
        deps = deps,
    )
    for name, deps in LIBRARIES.items()
]

# The lines of all the libraries' manifests, each once.
genrule(
    name = "manifest",
    testonly = True,
    srcs = LIBRARIES.keys(),
    outs = ["manifest.txt"],
    cmd = "printf '%s\\n' $(SRCS) | grep '[.]manifest$$' | xargs sort -u >$@",
    tags = ["manual"],
)

filegroup(
    name = "archive",
    testonly = True,
    srcs = LIBRARIES.keys() + [":manifest"],
    tags = ["manual"],
)

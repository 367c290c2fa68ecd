load(":defs.bzl", "archive_library")

# The targets of the CMake package. docs/installing.md lists them.
LIBRARIES = {
    "analysis": ["//runtime/analysis"],
    "analysis_io": [
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "//runtime/analysis:validate",
    ],
    "client": ["//runtime/client"],
    "compiler": [
        "//compiler",
        "//compiler:outline",
        "//compiler/spec",
    ],
    "component": [
        "//codegen:body_deps",
        "//runtime/component:viewers",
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
    "tensorboard_live": ["//runtime/tensorboard/live"],
    "testing": [
        "//tools/testing",
        "@googletest//:gtest_main",
    ],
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

filegroup(
    name = "archive",
    testonly = True,
    srcs = LIBRARIES.keys(),
    tags = ["manual"],
)

# The files of docs/guide/tensorboard.md.

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_test")

# The sources include generated headers by their bare names, as in a project's top package.
cc_library(
    name = "as_top_folder",
    includes = ["."],
)

penstock_component(
    name = "trace",
    srcs = ["trace.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    spec = "trace.yaml",
    deps = [
        ":as_top_folder",
        "//runtime/tensorboard/live",
    ],
)

penstock_pipeline(
    name = "curves",
    srcs = ["curves.cc"],
    copts = WARNINGS,
    deps = [
        ":as_top_folder",
        ":trace",
        "//components/tensorboard:board",
    ],
)

penstock_cc_test(
    name = "curves_test",
    srcs = ["curves_test.cc"],
    data = [
        ":curves",
        "//tools:penstock",
    ],
    deps = ["//tests/integration/program"],
)

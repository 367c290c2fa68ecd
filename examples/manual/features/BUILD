# The files of docs/guide/features.md.

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//codegen:defs.bzl", "penstock_pipeline")
load("//components/analysis:defs.bzl", "penstock_analysis")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_test")

# The sources include generated headers by their bare names, as in a project's top package.
cc_library(
    name = "as_top_folder",
    includes = ["."],
)

penstock_analysis(
    name = "trips",
    srcs = ["trips.cc"],
    copts = WARNINGS + UNOPTIMIZED,
)

penstock_pipeline(
    name = "prepare",
    srcs = ["prepare.cc"],
    copts = WARNINGS,
    deps = [
        ":as_top_folder",
        ":trips",
    ],
)

cc_binary(
    name = "fit",
    srcs = ["fit.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    deps = [
        ":trips_function",
        "//runtime/analysis",
        "//runtime/analysis:io",
    ],
)

cc_binary(
    name = "serve",
    srcs = ["serve.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    deps = ["//runtime/analysis:row"],
)

penstock_cc_test(
    name = "features_test",
    srcs = ["features_test.cc"],
    data = [
        "trips.csv",
        ":fit",
        ":prepare",
        ":serve",
    ],
    deps = ["//tests/integration/program"],
)

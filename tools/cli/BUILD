# The mains of the programs, and what their verbs share.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")
load(":runfiles.bzl", "fixed_runfile")

package(default_visibility = ["//tools:__subpackages__"])

exports_files(
    [
        "cluster_main.cc",
        "penstock_main.cc",
        "transform_main.cc",
        "validate_main.cc",
    ],
    visibility = ["//tools:__pkg__"],
)

# Optimising the parser triples the time that it takes to compile.
penstock_cc_library(
    name = "verb",
    srcs = [
        "completion.cc",
        "printable_output.cc",
        "verb.cc",
    ],
    hdrs = [
        "completion.h",
        "printable_output.h",
        "verb.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@cli11",
    ],
    deps = [
        "//sdk/base:printable",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "data_flags",
    srcs = ["data_flags.cc"],
    hdrs = ["data_flags.h"],
    copts = UNOPTIMIZED,
    deps = [
        ":verb",
        "//runtime/analysis:io",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "pipeline_source",
    srcs = [
        "export_flags.cc",
        "export_options.cc",
        "pipeline_source.cc",
    ],
    hdrs = [
        "export_flags.h",
        "export_options.h",
        "pipeline_source.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:text",
        "//compiler/ir/verify",
        "//sdk/base",
        "//sdk/base:output_file",
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@re2",
    ],
    deps = [
        ":verb",
        "//compiler",
        "//compiler/diagnostics",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "file_source",
    srcs = ["file_source.cc"],
    hdrs = ["file_source.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:archive",
        "//compiler/ir:text",
        "//compiler/ir/verify",
    ],
    deps = [
        ":pipeline_source",
        ":verb",
        "//compiler/spec",
    ],
)

fixed_runfile(
    name = "cluster_program",
    src = "//tools:penstock-cluster",
    path = "penstock/tools/penstock-cluster",
)

# penstock_pipeline links this, in any workspace.
penstock_cc_library(
    name = "pipeline_main",
    srcs = ["pipeline_main.cc"],
    copts = UNOPTIMIZED,
    data = [":cluster_program"],
    implementation_deps = [
        ":optimized_templates",
        "//compiler",
        "//sdk",
        "//sdk/base",
        "//tools/cli/verbs/cluster:verbs",
        "//tools/cli/verbs/compile",
        "//tools/cli/verbs/graph",
        "//tools/cli/verbs/run",
        "//tools/cli/verbs/runs",
    ],
    visibility = ["//visibility:public"],
)

penstock_cc_library(
    name = "optimized_templates",
    srcs = ["optimized_templates.cc"],
    implementation_deps = [
        "@abseil-cpp//absl/hash",
        "@nlohmann_json//:json",
    ],
    alwayslink = True,
)

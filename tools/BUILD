# The programs. The scripts beside this file are for people to type.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

penstock_cc_binary(
    name = "penstock",
    srcs = ["//tools/cli:penstock_main.cc"],
    data = [
        ":penstock-cluster",
        ":penstock-transform",
        ":penstock-validate",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//tools/cli:file_source",
        "//tools/cli:optimized_templates",
        "//tools/cli:verb",
        "//tools/cli/verbs/check",
        "//tools/cli/verbs/cluster:verbs",
        "//tools/cli/verbs/compile",
        "//tools/cli/verbs/events",
        "//tools/cli/verbs/generate",
        "//tools/cli/verbs/graph",
        "//tools/cli/verbs/init",
        "//tools/cli/verbs/inspect",
        "//tools/cli/verbs/run",
        "//tools/cli/verbs/runs",
    ],
)

penstock_cc_binary(
    name = "penstock-cluster",
    srcs = ["//tools/cli:cluster_main.cc"],
    copts = UNOPTIMIZED,
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        "//runtime/client",
        "//sdk/base",
        "//tools/cli:verb",
        "//tools/cli/verbs/cluster:commands",
        "//tools/cli/verbs/cluster:fetch",
        "//tools/cli/verbs/cluster:ship",
        "//tools/cli/verbs/cluster:submission",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_binary(
    name = "penstock-transform",
    srcs = ["//tools/cli:transform_main.cc"],
    deps = [
        "//runtime/analysis:io",
        "//runtime/analysis/formats",
        "//sdk/base",
        "//sdk/base:output_file",
        "//tools/cli:data_flags",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_binary(
    name = "penstock-validate",
    srcs = ["//tools/cli:validate_main.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis:validate",
        "//runtime/analysis/formats",
        "//sdk/base",
        "//sdk/base:output_file",
        "//tools/cli:data_flags",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_library", "penstock_cc_test")

# penstock_analysis names the public targets, in any workspace. Those called internal_* are no API.
package(default_visibility = ["//visibility:public"])

exports_files(glob(["internal/templates/*.in"]))

penstock_cc_library(
    name = "function",
    hdrs = ["function.h"],
    deps = [
        "//runtime/analysis",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "files",
    srcs = ["internal/files.cc"],
    hdrs = ["internal/files.h"],
    copts = UNOPTIMIZED,
    visibility = ["//visibility:private"],
    deps = [
        "//compiler/diagnostics:status_macros",
        "//runtime/analysis:io",
        "//runtime/component",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "internal_analyze",
    srcs = ["internal/analyze.cc"],
    hdrs = ["internal/analyze.h"],
    copts = UNOPTIMIZED,
    deps = [
        ":files",
        ":function",
    ],
)

penstock_cc_library(
    name = "internal_plan_main",
    srcs = ["internal/plan_main.cc"],
    copts = UNOPTIMIZED,
    deps = [
        ":internal_analyze",
        "@cli11",
    ],
)

penstock_component(
    name = "transform",
    srcs = ["transform.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    include_prefix = "penstock/components/analysis",
    namespace = "penstock",
    spec = "transform.yaml",
    deps = [":files"],
)

penstock_cc_library(
    name = "shard",
    srcs = ["internal/shard.cc"],
    hdrs = ["internal/shard.h"],
    copts = UNOPTIMIZED,
    visibility = ["//visibility:private"],
    deps = [
        ":files",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "internal_rounds",
    srcs = ["internal/rounds.cc"],
    hdrs = ["internal/rounds.h"],
    copts = UNOPTIMIZED,
    deps = [
        ":internal_analyze",
        ":shard",
        "//compiler/diagnostics:files",
        "//runtime/analysis:threads",
    ],
)

[penstock_component(
    name = name,
    srcs = ["internal/%s.cc" % name],
    copts = WARNINGS + UNOPTIMIZED,
    include_prefix = "penstock/components/analysis",
    namespace = namespace,
    spec = "internal/%s.yaml" % name,
    visibility = ["//visibility:private"],
    deps = [":shard"],
) for name, namespace in [
    ("list_shards", "penstock"),
    ("transform_shard", "penstock::internal"),
]]

penstock_cc_library(
    name = "shards",
    hdrs = ["shards.h"],
    deps = [
        ":list_shards",
        ":transform_shard",
        "//sdk",
    ],
)

penstock_cc_test(
    name = "analyze_test",
    srcs = [
        "analyze_test.cc",
        "rounds_test.cc",
    ],
    deps = [
        ":internal_analyze",
        ":internal_rounds",
        ":transform_body",
        "//tests/program",
    ],
)

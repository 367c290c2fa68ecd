load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_library", "penstock_cc_test")

# penstock_analysis names the public targets, in any workspace. Those called internal_* are no API.
package(default_visibility = ["//visibility:public"])

exports_files(glob(["steps/templates/*.in"]) + [
    "steps/transform_shard.cc",
    "steps/transform_shard.yaml",
    "transform.cc",
    "transform.yaml",
])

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
    srcs = ["steps/files.cc"],
    hdrs = [
        "steps/applying.h",
        "steps/files.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//visibility:private"],
    deps = [
        "//runtime/analysis:io",
        "//runtime/analysis/formats",
        "//runtime/component",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "internal_analyze",
    srcs = ["steps/analyze.cc"],
    hdrs = ["steps/analyze.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/analysis:io",
        "//runtime/analysis/formats",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":files",
        ":function",
        "//runtime/analysis",
        "//runtime/component",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "internal_plan_main",
    srcs = ["steps/plan_main.cc"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":files",
        ":function",
        "//runtime/component",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@cli11",
    ],
    deps = [":internal_analyze"],
)

penstock_component(
    name = "transform",
    srcs = ["transform.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    include_prefix = "penstock/components/analysis",
    namespace = "penstock",
    spec = "transform.yaml",
    deps = [
        ":files",
        "//sdk/base",
    ],
)

penstock_component(
    name = "validate",
    srcs = ["validate.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    include_prefix = "penstock/components/analysis",
    namespace = "penstock",
    spec = "validate.yaml",
    deps = [
        ":files",
        "//runtime/analysis:validate",
        "//sdk/base",
    ],
)

penstock_cc_library(
    name = "shard",
    srcs = ["steps/shard.cc"],
    hdrs = ["steps/shard.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/analysis/formats",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    visibility = [
        "//tests/formats:__pkg__",
        "//tests/integration/limits:__pkg__",
    ],
    deps = [
        ":files",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

# What the bodies of the transform components need, for the copies that have row functions.
penstock_cc_library(
    name = "internal_transform",
    deps = [
        ":shard",
        "//sdk/base",
    ],
)

penstock_cc_library(
    name = "internal_rounds",
    srcs = ["steps/rounds.cc"],
    hdrs = ["steps/rounds.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/analysis:io",
        "//runtime/analysis/fitting",
        "//runtime/analysis/formats",
        "//runtime/analysis/graph",
        "//runtime/analysis/times",
        "//sdk/base",
        "//sdk/base:threads",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":function",
        ":internal_analyze",
        ":shard",
        "//runtime/component",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

[penstock_component(
    name = name,
    srcs = ["steps/%s.cc" % name],
    copts = WARNINGS + UNOPTIMIZED,
    include_prefix = "penstock/components/analysis",
    namespace = namespace,
    spec = "steps/%s.yaml" % name,
    visibility = ["//visibility:private"],
    deps = [
        ":shard",
        "//sdk/base",
    ],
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
        ":function",
        ":internal_analyze",
        ":internal_rounds",
        ":shard",
        ":transform_body",
        "//runtime/analysis",
        "//runtime/analysis/formats",
        "//runtime/analysis/graph",
        "//runtime/component",
        "//sdk/base",
        "//tests/integration/program",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

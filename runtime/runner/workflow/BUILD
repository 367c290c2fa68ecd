# IR in the form that the runner executes, and the values that flow through it.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tests/fuzz:__pkg__",
    "//tools/cli/inputs:__pkg__",
    "//tools/cli/verbs/cluster:__pkg__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "workflow",
    srcs = [
        "arguments.cc",
        "cluster_parts.cc",
        "needs.cc",
        "templates.cc",
        "titles.cc",
        "values.cc",
        "workflow.cc",
    ],
    hdrs = [
        "arguments.h",
        "cluster_parts.h",
        "context.h",
        "needs.h",
        "paths.h",
        "templates.h",
        "titles.h",
        "values.h",
        "workflow.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir:checkpoints",
        "//compiler/ir:input_types",
        "//compiler/ir/proto",
        "@abseil-cpp//absl/strings:str_format",
        "@protobuf",
        "@re2",
    ],
    deps = [
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//compiler/ir:text",
        "//compiler/ir/cel",
        "//runtime/runner:records",
        "//sdk/base",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_library", "penstock_cc_test")

# What is public here is named by penstock_analysis, in any workspace.
package(default_visibility = ["//visibility:public"])

exports_files(glob(["internal/*.in"]))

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
    name = "analyze",
    srcs = ["internal/analyze.cc"],
    hdrs = ["internal/analyze.h"],
    copts = UNOPTIMIZED,
    deps = [
        ":files",
        ":function",
    ],
)

penstock_cc_library(
    name = "plan_main",
    srcs = ["internal/plan_main.cc"],
    copts = UNOPTIMIZED,
    deps = [
        ":analyze",
        "@cli11",
    ],
)

penstock_component(
    name = "transform",
    srcs = ["transform.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    namespace = "penstock",
    spec = "transform.yaml",
    deps = [":files"],
)

penstock_cc_test(
    name = "analyze_test",
    srcs = ["analyze_test.cc"],
    deps = [
        ":analyze",
        ":transform_body",
        "//tests/program",
    ],
)

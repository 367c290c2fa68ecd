# What a run started from, and the numbers that it gave.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//runtime/runner:__subpackages__"])

penstock_cc_library(
    name = "provenance",
    srcs = [
        "completer.cc",
        "git.cc",
        "inputs.cc",
    ],
    hdrs = [
        "completer.h",
        "git.h",
        "inputs.h",
    ],
    implementation_deps = [
        ":metrics",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir/verify",
        "//sdk/base:digest",
        "//sdk/base:subprocess",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/strings",
    ],
    visibility = [
        "//runtime/runner:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store_header",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "metrics",
    srcs = ["metrics.cc"],
    hdrs = ["metrics.h"],
    implementation_deps = ["@abseil-cpp//absl/strings"],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store_header",
    ],
)

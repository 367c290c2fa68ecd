# Runs the kernels of a graph in order, for a fit, a batch or one row.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//components/analysis:__pkg__",
    "//runtime/analysis:__subpackages__",
    "//tests/formats:__pkg__",
])

penstock_cc_library(
    name = "evaluation",
    srcs = [
        "cross_fitting.cc",
        "fitted_transform.cc",
        "input_rule.cc",
        "narrowing.cc",
        "program.cc",
        "row_workspace.cc",
        "selection.cc",
        "sieve.cc",
    ],
    hdrs = [
        "cross_fitting.h",
        "fitted.h",
        "input_rule.h",
        "narrowing.h",
        "program.h",
        "row_workspace.h",
        "sieve.h",
    ],
    implementation_deps = [
        "//runtime/analysis/kernels",
        "//runtime/analysis/times",
        "//sdk/base",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

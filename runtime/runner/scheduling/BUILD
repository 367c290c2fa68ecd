# Decides which tasks are ready. It touches no file, process or clock.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "scheduling",
    srcs = [
        "dataflow.cc",
        "scheduler.cc",
    ],
    hdrs = [
        "dataflow.h",
        "scheduler.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

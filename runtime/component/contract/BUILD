# Kubeflow's contract with a task: how it gets its inputs, and how it hands back its results.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/component:__pkg__",
    "//tools/report:__pkg__",
    "//tools/testing:__pkg__",
])

# The generated main() of a component, in any workspace, includes executor.h.
penstock_cc_library(
    name = "contract",
    srcs = [
        "attempts.cc",
        "command_line.cc",
        "executor.cc",
        "own_checkpoint.cc",
        "port_flags.cc",
        "program.cc",
        "spec_data.cc",
        "stored_metadata.cc",
        "values.cc",
    ],
    hdrs = [
        "attempts.h",
        "command_line.h",
        "executor.h",
        "own_checkpoint.h",
        "port_flags.h",
        "program.h",
        "spec_data.h",
        "stored_metadata.h",
        "values.h",
    ],
    implementation_deps = [
        ":flags",
        "//compiler/ir:boards",
        "//compiler/ir:checkpoints",
        "//compiler/ir:connectors",
        "//runtime/component/checked_json:locate",
        "//runtime/component/checked_json:missing_part",
        "//runtime/component/crash",
        "//sdk/base",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/component:ports",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "ui_metadata",
    hdrs = ["ui_metadata.h"],
    deps = ["@abseil-cpp//absl/strings"],
)

penstock_cc_library(
    name = "flags",
    hdrs = [
        "cluster.h",
        "flags.h",
    ],
    visibility = ["//runtime:__subpackages__"],
)

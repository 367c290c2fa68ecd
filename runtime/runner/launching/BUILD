# Starts tasks as processes or in containers.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "launching",
    srcs = [
        "container_engine.cc",
        "container_launch.cc",
        "executor_input.cc",
        "executor_output.cc",
        "placement.cc",
        "process_launcher.cc",
        "process_pool.cc",
        "strays.cc",
    ],
    hdrs = [
        "container_engine.h",
        "container_launch.h",
        "executor_contract.h",
        "launcher.h",
        "placement.h",
        "process_launcher.h",
        "process_pool.h",
        "strays.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//compiler/ir:text",
        "//runtime/runner:records",
        "//runtime/runner/scheduling",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

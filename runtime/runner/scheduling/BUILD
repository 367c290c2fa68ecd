# Decides which tasks are ready. It touches no file, process or clock.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "scheduling",
    srcs = [
        "argument_forecast.cc",
        "connectors.cc",
        "dataflow.cc",
        "goal.cc",
        "item_labels.cc",
        "resource_queue.cc",
        "resources.cc",
        "scheduler.cc",
    ],
    hdrs = [
        "argument_forecast.h",
        "connectors.h",
        "dataflow.h",
        "goal.h",
        "item_labels.h",
        "resource_queue.h",
        "resources.h",
        "scheduler.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//compiler/ir:text",
        "//sdk/base",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "connectors_test",
    srcs = ["connectors_test.cc"],
    deps = [
        ":scheduling",
        "//compiler/diagnostics",
        "//compiler/ir",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "argument_forecast_test",
    srcs = ["argument_forecast_test.cc"],
    deps = [
        ":scheduling",
        "//compiler/diagnostics",
        "//compiler/ir",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "resource_queue_test",
    srcs = ["resource_queue_test.cc"],
    deps = [":scheduling"],
)

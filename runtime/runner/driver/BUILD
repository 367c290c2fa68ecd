# The loop that joins the scheduler, a launcher and a cache.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir:connectors",
        "//runtime/component/contract:flags",
        "//sdk/base",
        "//sdk/base:full_disk",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner/caching:cache",
        "//runtime/runner/launching",
        "//runtime/runner/scheduling",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_test(
    name = "driver_test",
    srcs = ["driver_test.cc"],
    deps = [
        ":driver",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//runtime/runner/launching",
        "@abseil-cpp//absl/strings",
    ],
)

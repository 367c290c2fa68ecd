# Decides whether a task can reuse an earlier result.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

# The interface alone, for the driver.
penstock_cc_library(
    name = "cache",
    hdrs = ["cache.h"],
    deps = [
        "//runtime/runner/launching",
        "//runtime/runner/scheduling",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "caching",
    srcs = [
        "digests.cc",
        "fingerprint.cc",
        "stored_cache.cc",
    ],
    hdrs = [
        "digests.h",
        "fingerprint.h",
        "stored_cache.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
        "//sdk/base:digest",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":cache",
        "//runtime/runner/launching",
        "//runtime/runner/storage",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status:statusor",
    ],
)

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
        "//runtime/runner/observing",
        "//runtime/runner/scheduling",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "caching",
    srcs = [
        "checkpoint_history.cc",
        "evidence.cc",
        "fingerprint.cc",
        "reuse_rules.cc",
        "stored_cache.cc",
        "witness.cc",
    ],
    hdrs = [
        "checkpoint_history.h",
        "evidence.h",
        "fingerprint.h",
        "reuse_rules.h",
        "stored_cache.h",
        "witness.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//runtime/runner:store_header",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:full_disk",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":cache",
        "//runtime/runner:records",
        "//runtime/runner/launching",
        "//runtime/runner/observing",
        "//runtime/runner/scheduling",
        "//runtime/runner/storage",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status:statusor",
    ],
)

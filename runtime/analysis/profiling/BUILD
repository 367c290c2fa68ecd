# The profile that a fit keeps of each input.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "profiling",
    srcs = [
        "extent.cc",
        "profile.cc",
        "profiler.cc",
        "summary.cc",
    ],
    hdrs = [
        "extent.h",
        "profile.h",
        "profiler.h",
        "summary.h",
    ],
    copts = ["-ffp-contract=off"],
    implementation_deps = [
        "//sdk/base:digest",
        "@abseil-cpp//absl/container:flat_hash_map",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "profile_test",
    srcs = ["profile_test.cc"],
    deps = [
        ":profiling",
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
    ],
)

# Shows a fitted transform, and compares new data with its profile.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "survey",
    srcs = [
        "survey.cc",
        "tally.cc",
        "training.cc",
    ],
    hdrs = [
        "survey.h",
        "tally.h",
        "training.h",
    ],
    implementation_deps = [
        "//runtime/analysis/evaluation",
        "//runtime/analysis/times",
        "//sdk/base",
        "//sdk/base:threads",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "//runtime/analysis/profiling",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "checking",
    srcs = [
        "chance.cc",
        "comparison.cc",
        "inspect_json.cc",
        "inspect_text.cc",
        "statistics.cc",
        "validate.cc",
        "validation_page.cc",
        "validation_text.cc",
        "wording.cc",
    ],
    hdrs = [
        "chance.h",
        "comparison.h",
        "statistics.h",
        "wording.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "//runtime/analysis/kernels",
        "//sdk/base",
        "//sdk/base:html",
        "//sdk/base:printable",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    deps = [
        ":survey",
        "//runtime/analysis:headers",
        "//runtime/analysis/profiling",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "checking_test",
    srcs = [
        "inspect_test.cc",
        "validate_test.cc",
    ],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis:validate",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

# Compares kept runs, and traces files back to the tasks that made them.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "history",
    srcs = [
        "comparison.cc",
        "comparison_text.cc",
        "content.cc",
        "fields.cc",
        "lineage.cc",
        "lineage_output.cc",
        "run_json.cc",
    ],
    hdrs = [
        "comparison.h",
        "content.h",
        "fields.h",
        "lineage.h",
        "run_json.h",
    ],
    implementation_deps = [
        "//compiler/ir:boards",
        "//runtime/runner/provenance",
        "//sdk/base",
        "//sdk/base:printable",
        "//sdk/base:task_files",
        "//tools/cli/terminal",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "history_test",
    srcs = ["history_test.cc"],
    deps = [":history"],
)

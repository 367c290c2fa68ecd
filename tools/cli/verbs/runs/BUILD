load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "runs",
    srcs = [
        "commands.cc",
        "follow.cc",
        "history_verbs.cc",
        "report_file.cc",
        "runs_verb.cc",
    ],
    hdrs = [
        "commands.h",
        "follow.h",
        "history_verbs.h",
        "report_file.h",
        "runs_verb.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/diagnostics",
        "//runtime/runner/provenance",
        "//sdk/base",
        "//sdk/base:output_file",
        "//sdk/base:printable",
        "//sdk/base:task_files",
        "//tools/cli/terminal",
        "//tools/history",
        "//tools/report",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "runs",
    srcs = [
        "commands.cc",
        "follow.cc",
        "history_verbs.cc",
        "replay_verb.cc",
        "report_file.cc",
        "runs_verb.cc",
    ],
    hdrs = [
        "commands.h",
        "follow.h",
        "history_verbs.h",
        "replay_verb.h",
        "report_file.h",
        "runs_verb.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir:text",
        "//runtime/runner/provenance",
        "//runtime/runner/replaying",
        "//sdk/base",
        "//sdk/base:output_file",
        "//sdk/base:printable",
        "//sdk/base:task_files",
        "//tools/cli:pipeline_source",
        "//tools/cli/inputs",
        "//tools/cli/terminal",
        "//tools/cli/verbs/run",
        "//tools/history",
        "//tools/report",
        "@abseil-cpp//absl/status:statusor",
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

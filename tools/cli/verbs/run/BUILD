load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "run",
    srcs = [
        "progress.cc",
        "resource_flags.cc",
        "run_command.cc",
        "run_verb.cc",
    ],
    hdrs = [
        "progress.h",
        "resource_flags.h",
        "run_command.h",
        "run_verb.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir:text",
        "//runtime/runner",
        "//runtime/runner:store",
        "//tools/cli/terminal",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    deps = [
        "//runtime/runner:records",
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
        "//tools/cli/inputs",
        "@abseil-cpp//absl/time",
    ],
)

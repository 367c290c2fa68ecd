load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "run",
    srcs = [
        "progress.cc",
        "resource_flags.cc",
        "run_command.cc",
        "run_verb.cc",
        "supply_flags.cc",
    ],
    hdrs = [
        "progress.h",
        "resource_flags.h",
        "run_command.h",
        "run_verb.h",
        "supply_flags.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir:text",
        "//runtime/runner",
        "//runtime/runner:store",
        "//sdk/base",
        "//tools/cli/terminal",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:supply_options",
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
        "//tools/cli/inputs",
        "@abseil-cpp//absl/time",
    ],
)

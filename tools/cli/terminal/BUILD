# Prints runs and tables for people and for scripts.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "terminal",
    srcs = [
        "display.cc",
        "foreground.cc",
        "print_log.cc",
        "table.cc",
    ],
    hdrs = [
        "display.h",
        "foreground.h",
        "print_log.h",
        "table.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//runtime/runner:records",
        "//sdk/base:printable",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

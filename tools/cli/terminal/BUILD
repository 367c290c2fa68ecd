# Prints runs and tables for people and for scripts.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "terminal",
    srcs = [
        "display.cc",
        "table.cc",
    ],
    hdrs = [
        "display.h",
        "table.h",
    ],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//runtime/runner:records",
        "@abseil-cpp//absl/time",
    ],
)

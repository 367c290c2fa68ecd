load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "run_command",
    srcs = ["run_command.cc"],
    hdrs = ["run_command.h"],
    visibility = ["//:above_runtime"],
    deps = [
        ":display",
        ":progress",
        "//compiler/diagnostics",
        "//runtime/runner",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
    deps = [
        ":display",
        "//runtime/runner:records",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "display",
    srcs = ["display.cc"],
    hdrs = ["display.h"],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//runtime/runner:records",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    visibility = ["//tools:__subpackages__"],
    deps = [
        ":display",
        "@abseil-cpp//absl/strings",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

# The generated main() of a component, in any workspace, includes internal/executor.h.
penstock_cc_library(
    name = "component",
    srcs = [
        "internal/executor.cc",
        "internal/values.cc",
        "metadata.cc",
    ],
    hdrs = [
        "internal/executor.h",
        "internal/values.h",
        "metadata.h",
        "ports.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "executor_test",
    srcs = ["executor_test.cc"],
    deps = [
        ":component",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "viewers",
    srcs = [
        "internal/roc.cc",
        "viewers.cc",
    ],
    hdrs = [
        "internal/roc.h",
        "viewers.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":component",
        ":ui_metadata",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "ui_metadata",
    hdrs = ["internal/ui_metadata.h"],
    visibility = ["//tools/report:__pkg__"],
    deps = ["@abseil-cpp//absl/strings"],
)

penstock_cc_test(
    name = "viewers_test",
    srcs = ["viewers_test.cc"],
    deps = [
        ":component",
        ":viewers",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

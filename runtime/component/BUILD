# What the body of a C++ component links.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "component",
    visibility = ["//visibility:public"],
    deps = [
        ":checkpoint",
        ":ports",
        "//runtime/component/contract",
        "//runtime/component/crash",
    ],
)

penstock_cc_library(
    name = "checkpoint",
    srcs = ["checkpoint.cc"],
    hdrs = ["checkpoint.h"],
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "ports",
    srcs = ["metadata.cc"],
    hdrs = [
        "metadata.h",
        "ports.h",
    ],
    visibility = ["//runtime/component:__subpackages__"],
    deps = ["@nlohmann_json//:json"],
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
    implementation_deps = [
        "//runtime/component/contract",
        "//runtime/component/contract:ui_metadata",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":component",
        ":ports",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_test(
    name = "executor_test",
    srcs = ["executor_test.cc"],
    deps = [
        ":component",
        ":ports",
        "//runtime/component/checked_json",
        "//runtime/component/contract",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "viewers_test",
    srcs = ["viewers_test.cc"],
    deps = [
        ":component",
        ":viewers",
        "//runtime/component/contract",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

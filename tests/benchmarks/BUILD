# The programs that tools/bench measures.

load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "penstock_cc_binary", "penstock_cc_library")

penstock_component(
    name = "increment",
    spec = "increment.yaml",
)

penstock_cc_binary(
    name = "compile_shapes",
    srcs = ["compile_shapes.cc"],
    deps = [
        ":increment",
        "//compiler",
    ],
)

penstock_component(
    name = "nothing",
    srcs = ["nothing.cc"],
    spec = "nothing.yaml",
)

penstock_cc_binary(
    name = "empty",
    srcs = ["empty.cc"],
)

penstock_pipeline(
    name = "component_fan",
    srcs = ["component_fan.cc"],
    deps = [":nothing"],
)

penstock_cc_binary(
    name = "stub_loop",
    testonly = True,
    srcs = ["stub_loop.cc"],
    deps = [
        ":increment",
        "//tools/testing",
    ],
)

penstock_cc_library(
    name = "print_cost",
    hdrs = ["print_cost.h"],
)

penstock_cc_binary(
    name = "write_events",
    srcs = ["write_events.cc"],
    deps = [
        ":print_cost",
        "//runtime/tensorboard:writer",
        "@crc32c",
    ],
)

penstock_cc_binary(
    name = "read_events",
    srcs = ["read_events.cc"],
    deps = [
        ":print_cost",
        "//runtime/tensorboard:reader",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "analyze_clicks",
    srcs = ["analyze_clicks.cc"],
    deps = [
        ":print_cost",
        "//runtime/analysis",
        "//runtime/analysis:io",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_binary(
    name = "serve_clicks",
    srcs = ["serve_clicks.cc"],
    deps = [
        "//runtime/analysis:row",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

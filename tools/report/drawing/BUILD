# Draws a pipeline, for the verb `graph` and for reports.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "drawing",
    srcs = [
        "drawing.cc",
        "formats.cc",
        "hidden_boxes.cc",
        "wording.cc",
    ],
    hdrs = [
        "drawing.h",
        "formats.h",
        "hidden_boxes.h",
        "wording.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = ["//compiler/ir/proto"],
)

penstock_cc_test(
    name = "graph_test",
    srcs = ["graph_test.cc"],
    deps = [
        ":drawing",
        "//compiler",
        "//compiler:test_components",
        "//compiler/ir",
        "@abseil-cpp//absl/strings",
    ],
)

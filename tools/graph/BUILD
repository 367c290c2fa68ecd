load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "graph",
    srcs = [
        "drawing.cc",
        "formats.cc",
        "wording.cc",
    ],
    hdrs = [
        "drawing.h",
        "formats.h",
        "wording.h",
    ],
    # Every pipeline program's first build waits for this.
    copts = UNOPTIMIZED,
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//compiler/ir:document",
        "//compiler/ir:proto",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
)

penstock_cc_test(
    name = "graph_test",
    srcs = ["graph_test.cc"],
    deps = [
        ":graph",
        "//compiler",
        "//compiler:test_components",
        "//compiler/ir:document",
        "@abseil-cpp//absl/strings",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "graph",
    srcs = ["graph_verb.cc"],
    hdrs = ["graph_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base:output_file",
        "//tools/report/drawing",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "check",
    srcs = ["check_verb.cc"],
    hdrs = ["check_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/graph:definition",
        "//tools/cli:file_source",
    ],
    deps = ["//tools/cli:verb"],
)

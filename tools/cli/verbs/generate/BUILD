load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "generate",
    srcs = ["generate_verb.cc"],
    hdrs = ["generate_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//codegen:generate_command",
        "//tools/cli:file_source",
    ],
    deps = ["//tools/cli:verb"],
)

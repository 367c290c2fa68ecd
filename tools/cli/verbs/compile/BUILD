load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "compile",
    srcs = [
        "compile_verb.cc",
        "manifests.cc",
    ],
    hdrs = [
        "compile_verb.h",
        "manifests.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:text",
        "//sdk/base",
        "//sdk/base:output_file",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "//compiler",
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status:statusor",
    ],
)

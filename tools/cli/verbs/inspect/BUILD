load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "inspect",
    srcs = ["inspect_verb.cc"],
    hdrs = ["inspect_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/analysis:validate",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
    deps = ["//tools/cli:verb"],
)

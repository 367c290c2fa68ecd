load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "program",
    testonly = True,
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest",
    ],
    visibility = [
        "//:above_runtime",
        "//examples:__subpackages__",
    ],
)

load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "fit",
    srcs = ["fit.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
    ],
)

cc_binary(
    name = "serve",
    srcs = ["serve.cc"],
    deps = [
        "//runtime/analysis:row",
        "@abseil-cpp//absl/strings",
    ],
)

sh_test(
    name = "features_test",
    size = "small",
    srcs = ["features_test.sh"],
    data = [
        "trips.csv",
        ":fit",
        ":serve",
        "//examples/tutorial:expect.sh",
        "//tools:penstock",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["*"]),
    visibility = ["//examples/tutorial:__pkg__"],
)

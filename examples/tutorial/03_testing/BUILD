load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "stubs_test",
    size = "small",
    srcs = ["stubs_test.cc"],
    data = ["//examples/tutorial:trips.txt"],
    deps = [
        "//examples/tutorial/01_pipeline:train",
        "//examples/tutorial/02_loops:announce",
        "//examples/tutorial/02_loops:sweep_library",
        "//tools/testing",
        "@abseil-cpp//absl/status",
        "@googletest//:gtest_main",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["*"]),
    visibility = ["//examples/tutorial:__pkg__"],
)

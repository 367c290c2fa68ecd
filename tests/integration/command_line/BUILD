load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "command_line_test",
    srcs = [
        "command_line_test.cc",
        "completion_test.cc",
    ],
    data = ["//tools:penstock"],
    deps = [
        "//runtime/tensorboard:writer",
        "//tests/integration/program",
        "@abseil-cpp//absl/strings",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "runs_test",
    srcs = ["runs_test.cc"],
    data = [
        "//examples/quickstart",
        "//tools:penstock",
    ],
    deps = [
        "//tests/integration/program",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "follow_test",
    srcs = ["follow_test.cc"],
    data = ["//tools:penstock"],
    deps = ["//tests/integration/program"],
)

penstock_cc_test(
    name = "history_test",
    srcs = ["history_test.cc"],
    data = ["//tools:penstock"],
    deps = [
        "//tests/integration/program",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "specs_test",
    srcs = ["specs_test.cc"],
    data = ["//tools:penstock"],
    deps = ["//tests/integration/program"],
)

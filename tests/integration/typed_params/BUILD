load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "typed_params_test",
    srcs = ["typed_params_test.cc"],
    data = ["//tools:penstock"],
    deps = ["//tests/integration/program"],
)

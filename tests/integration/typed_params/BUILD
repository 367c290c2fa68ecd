load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "typed_params_test",
    srcs = ["typed_params_test.cc"],
    data = ["//tools:penstock"],
    deps = ["//tests/integration/program"],
)

penstock_cc_test(
    name = "params_file_test",
    srcs = ["params_file_test.cc"],
    data = ["//tools:penstock"],
    deps = [
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

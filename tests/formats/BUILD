load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "formats_test",
    srcs = [
        "encoders_test.cc",
        "formats_test.cc",
    ],
    data = glob(["testdata/**"]) + ["//tools:penstock"],
    deps = [
        "//components/analysis:function",
        "//components/analysis:internal_rounds",
        "//components/analysis:shard",
        "//runtime/analysis",
        "//runtime/analysis:io",
        "//runtime/analysis:validate",
        "//runtime/analysis/evaluation",
        "//runtime/analysis/testing:frames",
        "//tests/integration/program",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

filegroup(
    name = "fitted_transform",
    srcs = ["testdata/v2/fitted"],
    visibility = ["//tests/fuzz:__pkg__"],
)

penstock_cc_test(
    name = "times_test",
    srcs = ["times_test.cc"],
    data = glob(["testdata/*/*times*"]),
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
        "//runtime/analysis:row",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

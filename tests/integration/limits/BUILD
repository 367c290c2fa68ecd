load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "limits_test",
    srcs = ["limits_test.cc"],
    deps = [
        "//compiler",
        "//compiler:test_components",
        "//components/analysis:internal_rounds",
        "//components/analysis:shard",
        "//runtime/analysis",
        "//runtime/analysis/testing:frames",
        "//runtime/component:viewers",
        "//runtime/tensorboard:writer",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

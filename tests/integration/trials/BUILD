load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "trials_test",
    srcs = ["trials_test.cc"],
    deps = [
        "//compiler",
        "//compiler:test_components",
        "//runtime/runner",
        "//runtime/runner:store",
        "//tests/differential/model",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

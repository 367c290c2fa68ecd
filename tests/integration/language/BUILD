load("//third_party:cc.bzl", "penstock_cc_test")

penstock_cc_test(
    name = "language_test",
    srcs = ["language_test.cc"],
    deps = [
        "//compiler",
        "//compiler:test_components",
        "//compiler/spec",
        "//runtime/runner",
        "//sdk:kubernetes",
        "@nlohmann_json//:json",
    ],
)

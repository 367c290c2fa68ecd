load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "language_fixture",
    testonly = True,
    hdrs = ["language_fixture.h"],
    deps = [
        "//compiler",
        "//compiler:test_components",
        "//runtime/runner",
        "@googletest//:gtest",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "language_test",
    srcs = [
        "labels_test.cc",
        "language_test.cc",
        "loops_test.cc",
    ],
    deps = [
        ":language_fixture",
        "//compiler",
        "//compiler:test_components",
        "//compiler/spec",
        "//runtime/runner",
        "//runtime/runner:records",
        "//sdk:kubernetes",
        "@nlohmann_json//:json",
    ],
)

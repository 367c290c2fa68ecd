# Uses Penstock as a service would: through public targets alone, and with the plain C++ rules.

load("@rules_cc//cc:defs.bzl", "cc_test")
load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS")

penstock_component(
    name = "twice",
    testonly = True,
    on_host = True,
    spec = "testdata/twice.yaml",
)

cc_test(
    name = "run_test",
    size = "small",
    srcs = ["run_test.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    env = {"PENSTOCK_ENGINE": "none"},
    deps = [
        ":twice",
        "//compiler",
        "//runtime/runner",
        "//runtime/runner:store",
        "@googletest//:gtest_main",
    ],
)

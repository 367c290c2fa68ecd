load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "penstock_cc_test")

penstock_component(
    name = "flaky",
    testonly = True,
    srcs = ["flaky.cc"],
    spec = "flaky.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_cc_test(
    name = "attempts_test",
    srcs = ["attempts_test.cc"],
    data = [":flaky_program"],
    deps = [
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

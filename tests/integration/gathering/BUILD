load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "penstock_cc_test")

penstock_component(
    name = "count_files",
    testonly = True,
    srcs = ["count_files.cc"],
    spec = "count_files.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_cc_test(
    name = "gathering_test",
    srcs = ["gathering_test.cc"],
    deps = [
        ":count_files",
        "//compiler",
        "//compiler:test_components",
        "//runtime/runner",
    ],
)

load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_component(
    name = "announce",
    on_host = True,
    spec = "announce.yaml",
)

penstock_pipeline(
    name = "watson",
    srcs = ["watson.cc"],
    copts = WARNINGS,
    deps = [
        ":announce",
        "//components/watson:train",
    ],
)

penstock_cc_test(
    name = "watson_test",
    srcs = ["watson_test.cc"],
    deps = [
        ":announce",
        ":watson_library",
        "//components/watson:train",
        "//tools/testing",
        "@abseil-cpp//absl/status",
    ],
)

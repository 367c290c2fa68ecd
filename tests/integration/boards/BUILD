load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_component(
    name = "log_curve",
    testonly = True,
    srcs = ["log_curve.cc"],
    copts = WARNINGS,
    spec = "log_curve.yaml",
    deps = [
        "//runtime/tensorboard/live",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_test(
    name = "boards_test",
    srcs = ["boards_test.cc"],
    deps = [
        ":log_curve",
        "//compiler",
        "//compiler/diagnostics",
        "//components/tensorboard",
        "//components/tensorboard:board",
        "//runtime/runner",
        "//runtime/tensorboard:reader",
        "//sdk",
        "//tools/testing",
        "@abseil-cpp//absl/strings",
    ],
)

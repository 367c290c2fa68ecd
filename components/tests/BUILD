load("//codegen:defs.bzl", "penstock_pipeline")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_pipeline(
    name = "train_and_watch",
    testonly = True,
    srcs = ["train_and_watch.cc"],
    copts = WARNINGS,
    deps = [
        "//components/tensorboard",
        "//components/watson:train",
    ],
)

penstock_cc_test(
    name = "components_test",
    srcs = ["components_test.cc"],
    data = [
        ":train_and_watch",
        "//components/tensorboard:tensorboard.yaml",
        "//tools:penstock",
    ],
    deps = ["//tests/program"],
)

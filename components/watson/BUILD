load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

package(default_visibility = ["//visibility:public"])

exports_files(["train.yaml"])

penstock_component(
    name = "train",
    include_prefix = "penstock/components/watson",
    namespace = "penstock",
    spec = "train.yaml",
)

penstock_pipeline(
    name = "train_and_watch",
    testonly = True,
    srcs = ["train_and_watch.cc"],
    copts = WARNINGS,
    visibility = ["//visibility:private"],
    deps = [
        ":train",
        "//components/tensorboard",
    ],
)

penstock_cc_test(
    name = "watson_test",
    srcs = ["watson_test.cc"],
    data = [":train_and_watch"],
    deps = ["//tests/integration/program"],
)

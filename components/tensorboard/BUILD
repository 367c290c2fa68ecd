load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "penstock_cc_test")

package(default_visibility = ["//visibility:public"])

exports_files(["tensorboard.yaml"])

penstock_component(
    name = "tensorboard",
    include_prefix = "penstock/components/tensorboard",
    namespace = "penstock",
    on_host = True,
    spec = "tensorboard.yaml",
)

penstock_cc_test(
    name = "tensorboard_test",
    srcs = ["tensorboard_test.cc"],
    data = [
        "tensorboard.yaml",
        "//tools:penstock",
    ],
    deps = [
        "//runtime/component:viewers",
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

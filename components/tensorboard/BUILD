load("//codegen:defs.bzl", "penstock_component")

package(default_visibility = ["//visibility:public"])

exports_files(["tensorboard.yaml"])

penstock_component(
    name = "tensorboard",
    include_prefix = "penstock/components/tensorboard",
    namespace = "penstock",
    on_host = True,
    spec = "tensorboard.yaml",
)

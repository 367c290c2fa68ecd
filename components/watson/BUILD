load("//codegen:defs.bzl", "penstock_component")

package(default_visibility = ["//visibility:public"])

exports_files(["train.yaml"])

penstock_component(
    name = "train",
    include_prefix = "penstock/components/watson",
    namespace = "penstock",
    spec = "train.yaml",
)

# The schema of Kubeflow's IR.

load("//third_party:proto.bzl", "penstock_cc_proto_library")

package(default_visibility = ["//:above_ir"])

penstock_cc_proto_library(
    name = "proto",
    srcs = [
        "kubernetes_executor_config.proto",
        "pipeline_spec.proto",
    ],
)

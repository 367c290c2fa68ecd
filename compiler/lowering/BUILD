# Writes a finished plan as IR.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//compiler:__subpackages__"])

penstock_cc_library(
    name = "lowering",
    srcs = [
        "check_placeholders.cc",
        "command.cc",
        "component_table.cc",
        "fit_checkpoints.cc",
        "fit_pipeline.cc",
        "ir_types.cc",
        "kubernetes_config.cc",
        "lower.cc",
        "lower_leaves.cc",
        "switches.cc",
        "wrappers.cc",
    ],
    hdrs = [
        "check_placeholders.h",
        "command.h",
        "component_table.h",
        "fit_checkpoints.h",
        "fit_pipeline.h",
        "ir_types.h",
        "kubernetes_config.h",
        "lower.h",
        "lower_leaves.h",
        "switches.h",
        "wrappers.h",
    ],
    implementation_deps = [
        "//compiler/ir:checkpoints",
        "//compiler/ir:connectors",
        "//compiler/ir:input_types",
        "//compiler/spec:checkpoint_port",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/graph",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@protobuf",
    ],
    deps = [
        "//compiler/ir",
        "//compiler/ir:text",
        "//compiler/ir/proto",
        "//compiler/plan",
        "//sdk",
    ],
)

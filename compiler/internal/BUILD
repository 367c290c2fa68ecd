load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//compiler:__pkg__"])

penstock_cc_library(
    name = "version",
    hdrs = ["version.h"],
    visibility = ["//:above_sdk"],
)

penstock_cc_library(
    name = "runfiles",
    hdrs = ["runfiles.h"],
    visibility = ["//:above_sdk"],
)

# Everything up to the finished plan. It needs no IR.
penstock_cc_library(
    name = "passes",
    srcs = [
        "adapters.cc",
        "build_scopes.cc",
        "check_arguments.cc",
        "check_interface.cc",
        "check_kubernetes.cc",
        "check_settings.cc",
        "conditions.cc",
        "constants.cc",
        "fit_to_cluster.cc",
        "kubernetes_forms.cc",
        "names.cc",
        "order_steps.cc",
        "passes.cc",
        "plan.cc",
        "resolve_bindings.cc",
        "resolve_channels.cc",
        "resolve_exports.cc",
        "resolve_values.cc",
        "route_channels.cc",
    ],
    hdrs = [
        "adapters.h",
        "conditions.h",
        "constants.h",
        "kubernetes_forms.h",
        "names.h",
        "passes.h",
        "plan.h",
        "resolver.h",
    ],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir:expression",
        "//sdk",
        "//sdk:kubernetes_setting",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@re2",
    ],
)

penstock_cc_library(
    name = "lower",
    srcs = [
        "command.cc",
        "component_table.cc",
        "ir_types.cc",
        "kubernetes_config.cc",
        "lower.cc",
        "lower_leaves.cc",
    ],
    hdrs = [
        "command.h",
        "component_table.h",
        "ir_types.h",
        "kubernetes_config.h",
        "lower.h",
        "lower_leaves.h",
    ],
    deps = [
        ":passes",
        ":version",
        "//compiler/ir:document",
        "//compiler/ir:host_access",
        "//compiler/ir:proto",
        "//compiler/ir:reader",
        "//sdk",
        "//sdk:kubernetes_setting",
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@xxhash",
    ],
)

# The passes from a recorded graph to a finished plan.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//compiler:__subpackages__"])

penstock_cc_library(
    name = "passes",
    srcs = [
        "build_scopes.cc",
        "check_arguments.cc",
        "check_interface.cc",
        "check_kubernetes.cc",
        "check_settings.cc",
        "fit_to_cluster.cc",
        "order_steps.cc",
        "passes.cc",
        "resolve/bindings.cc",
        "resolve/channels.cc",
        "resolve/conditions.cc",
        "resolve/exports.cc",
        "resolve/resolve_values.cc",
        "route_channels.cc",
    ],
    hdrs = [
        "passes.h",
        "resolve/conditions.h",
        "resolve/resolver.h",
    ],
    implementation_deps = [
        "//compiler/ir/cel",
        "//sdk/graph",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = ["//compiler/plan"],
)

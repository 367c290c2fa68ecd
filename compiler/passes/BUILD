# The passes from a recorded graph to a finished plan.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//compiler:__subpackages__"])

penstock_cc_library(
    name = "passes",
    srcs = [
        "build_scopes.cc",
        "check_arguments.cc",
        "check_interface.cc",
        "check_kubernetes.cc",
        "check_settings.cc",
        "cluster/carry_artifacts.cc",
        "cluster/check_for_cluster.cc",
        "cluster/edits.cc",
        "cluster/hook_exit_tasks.cc",
        "cluster/merge_branches.cc",
        "cluster/open_bucket.cc",
        "cluster/pass_absent_values.cc",
        "cluster/protect_text.cc",
        "cluster/separate_results.cc",
        "cluster/share_pod_settings.cc",
        "cluster/tell_uris.cc",
        "cluster/wrap_loops.cc",
        "order_steps.cc",
        "passes.cc",
        "report_recorded_mistakes.cc",
        "resolve/bindings.cc",
        "resolve/channels.cc",
        "resolve/conditions.cc",
        "resolve/exports.cc",
        "resolve/resolve_values.cc",
        "route_channels.cc",
        "trials/allow_failures.cc",
        "trials/check_trials.cc",
        "trials/drop_iterations.cc",
        "trials/skip_steps.cc",
        "trials/trace_failures.cc",
    ],
    hdrs = [
        "cluster/edits.h",
        "passes.h",
        "resolve/conditions.h",
        "resolve/resolver.h",
        "trials/trials.h",
    ],
    implementation_deps = [
        "//compiler/ir:boards",
        "//compiler/ir:text",
        "//compiler/ir/cel",
        "//compiler/spec:checkpoint_port",
        "//sdk",
        "//sdk/graph",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = ["//compiler/plan"],
)

# The tests of all passes are one program, which saves the time of linking many.
penstock_cc_test(
    name = "passes_test",
    srcs = [
        "build_scopes_test.cc",
        "check_arguments_test.cc",
        "check_interface_test.cc",
        "check_kubernetes_test.cc",
        "check_settings_test.cc",
        "cluster/cluster_test.cc",
        "cluster/on_model_test.cc",
        "order_steps_test.cc",
        "passes_test.cc",
        "report_recorded_mistakes_test.cc",
        "resolve/resolve_values_test.cc",
        "route_channels_test.cc",
    ],
    deps = [
        ":pass_fixture",
        ":passes",
        "//compiler",
        "//compiler:test_components",
        "//compiler/ir",
        "//compiler/ir:text",
        "//compiler/lowering",
        "//sdk:kubernetes",
        "//tests/differential/model",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "pass_fixture",
    testonly = True,
    srcs = ["pass_fixture.cc"],
    hdrs = ["pass_fixture.h"],
    implementation_deps = [":passes"],
    deps = [
        "//compiler:test_components",
        "//compiler/diagnostics",
        "//compiler/plan",
        "//sdk",
        "@googletest//:gtest",
    ],
)

# The plan, which the passes fill in and the lowering reads.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//compiler:__subpackages__"])

penstock_cc_library(
    name = "plan",
    srcs = [
        "adapters.cc",
        "commands.cc",
        "connector_scripts.cc",
        "constants.cc",
        "dump.cc",
        "escapes.cc",
        "kubernetes_forms.cc",
        "names.cc",
        "plan.cc",
        "selector.cc",
    ],
    hdrs = [
        "adapters.h",
        "commands.h",
        "connector_scripts.h",
        "constants.h",
        "dump.h",
        "escapes.h",
        "kubernetes_forms.h",
        "names.h",
        "plan.h",
        "selector.h",
    ],
    implementation_deps = [
        "//compiler/ir:text",
        "//compiler/ir/cel",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir:connectors",
        "//compiler/ir:kfp_version",
        "//sdk",
        "//sdk/graph",
        "//sdk/graph:definition",
        "//sdk/graph:expression",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/functional:function_ref",
    ],
)

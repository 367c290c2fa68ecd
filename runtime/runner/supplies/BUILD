# Gives tasks the secrets, config maps, claims and remote inputs of a cluster.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//runtime/runner:__subpackages__"])

penstock_cc_library(
    name = "supplies",
    srcs = [
        "claims.cc",
        "given.cc",
        "keyed_digest.cc",
        "private_folder.cc",
        "remote_inputs.cc",
        "supplies.cc",
        "survey.cc",
    ],
    hdrs = [
        "claims.h",
        "given.h",
        "keyed_digest.h",
        "private_folder.h",
        "remote_inputs.h",
        "supplies.h",
        "survey.h",
    ],
    implementation_deps = [
        ":fetch_protocol",
        "//runtime/runner/storage",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    deps = [
        "//runtime/runner:supply_options",
        "//runtime/runner/launching",
        "//runtime/runner/scheduling",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "fetch_protocol",
    hdrs = ["fetch_protocol.h"],
    visibility = ["//tools/cli/verbs/cluster:__pkg__"],
)

penstock_cc_test(
    name = "supplies_test",
    srcs = ["supplies_test.cc"],
    deps = [
        ":supplies",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//runtime/runner",
        "//sdk/base",
        "//sdk/base:digest",
        "@abseil-cpp//absl/strings",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "compiler",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    implementation_deps = [
        ":check_version",
        "//compiler/ir",
        "//compiler/ir/verify",
        "//compiler/lowering",
        "//compiler/passes",
        "//compiler/plan",
        "//sdk/base",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir:kfp_version",
        "//sdk",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "check_version",
    srcs = ["check_version.cc"],
    hdrs = ["check_version.h"],
    implementation_deps = [
        "//compiler/ir/verify",
        "//sdk/graph",
    ],
    deps = [
        "//compiler/ir",
        "//compiler/plan",
    ],
)

penstock_cc_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    implementation_deps = [
        "//compiler/passes",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//sdk",
    ],
)

penstock_cc_library(
    name = "test_components",
    testonly = True,
    srcs = ["test_components.cc"],
    hdrs = ["test_components.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest",
    ],
    visibility = [
        "//:above_compiler",
        "//compiler:__subpackages__",
    ],
    deps = [
        "//compiler/spec",
        "//sdk",
    ],
)

penstock_cc_test(
    name = "compiler_test",
    srcs = [
        "compiler_test.cc",
        "kubernetes_test.cc",
        "mistakes_test.cc",
        "version_test.cc",
    ],
    deps = [
        ":compiler",
        ":outline",
        ":test_components",
        "//compiler/ir",
        "//compiler/ir:text",
        "//sdk:kubernetes",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/strings",
        "@protobuf",
    ],
)

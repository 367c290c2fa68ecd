load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "compiler",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/internal:lower",
        "//compiler/internal:passes",
        "//compiler/internal:runfiles",
        "//compiler/ir:verifier",
        "//compiler/ir:writer",
        "//sdk",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/internal:passes",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "test_components",
    testonly = True,
    srcs = ["test_components.cc"],
    hdrs = ["test_components.h"],
    visibility = ["//:above_compiler"],
    deps = [
        "//compiler/spec",
        "//sdk",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest",
    ],
)

penstock_cc_test(
    name = "compiler_test",
    srcs = [
        "compiler_test.cc",
        "kubernetes_test.cc",
        "mistakes_test.cc",
    ],
    deps = [
        ":compiler",
        ":outline",
        ":test_components",
        "//compiler/ir:document",
        "//compiler/ir:host_access",
        "//sdk:kubernetes",
        "@protobuf",
    ],
)

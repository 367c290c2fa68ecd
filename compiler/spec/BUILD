# Reads a spec, or compiled IR, into a component.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "spec",
    srcs = [
        "internal/container.cc",
        "internal/declared_types.cc",
        "internal/from_ir.cc",
        "internal/graph.cc",
        "internal/ports.cc",
        "internal/spec_reader.cc",
        "internal/types.cc",
        "load.cc",
    ],
    hdrs = [
        "internal/container.h",
        "internal/declared_types.h",
        "internal/from_ir.h",
        "internal/graph.h",
        "internal/ports.h",
        "internal/spec_reader.h",
        "internal/types.h",
        "load.h",
    ],
    implementation_deps = [
        ":checkpoint_port",
        ":names",
        "//compiler/ir",
        "//compiler/ir:archive",
        "//compiler/ir:input_types",
        "//compiler/ir:text",
        "//compiler/ir/verify",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir/yaml",
        "//sdk",
        "//sdk/graph:definition",
    ],
)

penstock_cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//:above_sdk"],
)

penstock_cc_test(
    name = "load_test",
    srcs = ["load_test.cc"],
    deps = [
        ":spec",
        "//sdk/graph:definition",
        "//sdk/graph:equality",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "declared_types_test",
    srcs = ["declared_types_test.cc"],
    deps = [
        ":spec",
        "//sdk",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "checkpoint_port",
    hdrs = ["checkpoint_port.h"],
    visibility = [
        "//codegen:__pkg__",
        "//compiler:__subpackages__",
    ],
    deps = [
        "//compiler/ir:checkpoints",
        "//sdk",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "spec",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    implementation_deps = [
        ":from_ir",
        ":names",
        ":v1",
        "//compiler/diagnostics:files",
        "//compiler/ir:host_access",
        "//compiler/ir:reader",
        "//compiler/ir:yaml",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//sdk",
    ],
)

penstock_cc_library(
    name = "names",
    srcs = ["internal/names.cc"],
    hdrs = ["internal/names.h"],
    visibility = ["//:above_sdk"],
    deps = ["@abseil-cpp//absl/strings"],
)

penstock_cc_library(
    name = "v1",
    srcs = [
        "internal/container.cc",
        "internal/graph.cc",
        "internal/ports.cc",
        "internal/spec_reader.cc",
        "internal/types.cc",
    ],
    hdrs = [
        "internal/container.h",
        "internal/graph.h",
        "internal/ports.h",
        "internal/spec_reader.h",
        "internal/types.h",
    ],
    deps = [
        ":names",
        "//compiler/diagnostics",
        "//compiler/ir:placeholder",
        "//compiler/ir:yaml",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "from_ir",
    srcs = ["internal/from_ir.cc"],
    hdrs = ["internal/from_ir.h"],
    deps = [
        ":v1",
        "//compiler/ir:document",
        "//compiler/ir:placeholder",
        "//compiler/ir:reader",
        "//compiler/ir:source_map",
        "//compiler/ir:values",
        "//compiler/ir:verifier",
        "//compiler/ir:writer",
        "//sdk",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

penstock_cc_test(
    name = "load_test",
    srcs = ["load_test.cc"],
    deps = [
        ":spec",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

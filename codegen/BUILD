load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary", "penstock_cc_library", "penstock_cc_test")
load("//third_party/precompiled:defs.bzl", "precompiled_header")
load(":line_tables.bzl", "line_tables")

package(default_visibility = ["//:above_compiler"])

penstock_cc_library(
    name = "generate",
    srcs = [
        "generate.cc",
        "internal/binding.cc",
        "internal/body.cc",
        "internal/cpp_text.cc",
        "internal/data_members.cc",
        "internal/definition.cc",
        "internal/identifiers.cc",
        "internal/initializer.cc",
        "internal/program_spec.cc",
        "internal/spec_types.cc",
        "internal/stub.cc",
    ],
    hdrs = [
        "generate.h",
        "internal/cpp_text.h",
        "internal/data_members.h",
        "internal/identifiers.h",
        "internal/initializer.h",
        "internal/printers.h",
        "internal/spec_types.h",
    ],
    implementation_deps = [
        "//compiler/spec:checkpoint_port",
        "//compiler/spec:names",
        "//sdk/base",
        "//sdk/base:printable",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@crc32c",
    ],
    deps = [
        "//compiler/diagnostics",
        "//sdk",
    ],
)

penstock_cc_library(
    name = "generate_command",
    srcs = ["generate_command.cc"],
    hdrs = ["generate_command.h"],
    implementation_deps = [
        "//sdk/base:output_file",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":generate",
        "//compiler/diagnostics",
        "//compiler/spec",
        "//sdk",
    ],
)

# The rest serve the rules of defs.bzl, in any workspace. The libraries that they add have names
# of their own, since Bazel refuses a label that the user's `deps` repeat.
penstock_cc_binary(
    name = "rule_main",
    srcs = ["rule_main.cc"],
    deps = [
        ":generate_command",
        "//sdk",
        "//sdk/graph:definition",
    ],
)

penstock_cc_library(
    name = "binding_deps",
    visibility = ["//visibility:public"],
    deps = ["//sdk"],
)

penstock_cc_library(
    name = "body_deps",
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/component",
        "//runtime/component/checked_json",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

line_tables(
    name = "line_tables",
    visibility = ["//visibility:public"],
)

precompiled_header(
    name = "precompiled_pipeline_unoptimized",
    copts = UNOPTIMIZED,
    headers = ["penstock/sdk/pipeline.h"],
    visibility = ["//visibility:public"],
    deps = ["//sdk"],
)

[precompiled_header(
    name = "precompiled_body" + suffix,
    copts = copts,
    headers = [
        "absl/status/status.h",
        "penstock/runtime/component/ports.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":body_deps"],
) for suffix, copts in [
    ("", []),
    ("_unoptimized", UNOPTIMIZED),
]]

penstock_cc_test(
    name = "generate_test",
    srcs = ["generate_test.cc"],
    data = ["//codegen/testdata:goldens"],
    deps = [
        ":generate",
        ":generate_command",
        "//codegen/testdata:awkward",
        "//codegen/testdata:compiled",
        "//codegen/testdata:graph",
        "//codegen/testdata:lone",
        "//codegen/testdata:nested",
        "//compiler/spec",
        "//sdk",
        "//sdk/base",
        "//sdk/graph:definition",
        "//sdk/graph:equality",
        "@abseil-cpp//absl/strings",
    ],
)

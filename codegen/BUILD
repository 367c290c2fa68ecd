load("//third_party:cc.bzl", "penstock_cc_binary", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_compiler"])

penstock_cc_library(
    name = "generate",
    srcs = [
        "generate.cc",
        "internal/binding.cc",
        "internal/body.cc",
        "internal/cpp_text.cc",
        "internal/data_members.cc",
        "internal/identifiers.cc",
        "internal/stub.cc",
    ],
    hdrs = [
        "generate.h",
        "internal/cpp_text.h",
        "internal/data_members.h",
        "internal/identifiers.h",
        "internal/printers.h",
    ],
    deps = [
        "//compiler/diagnostics",
        "//compiler/spec:names",
        "//sdk",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@crc32c",
    ],
)

penstock_cc_library(
    name = "generate_command",
    srcs = ["generate_command.cc"],
    hdrs = ["generate_command.h"],
    deps = [
        ":generate",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/spec",
        "//sdk",
        "@abseil-cpp//absl/status",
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
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "generate_test",
    srcs = ["generate_test.cc"],
    data = ["//codegen/testdata:goldens"],
    deps = [
        ":generate",
        ":generate_command",
        "//codegen/testdata:awkward",
        "//codegen/testdata:graph",
        "//compiler/diagnostics:files",
        "//compiler/spec",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

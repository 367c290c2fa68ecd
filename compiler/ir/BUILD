# Kubeflow's IR as a document, with its reader and its writer.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_ir"])

penstock_cc_library(
    name = "ir",
    srcs = [
        "document.cc",
        "internal/maps.cc",
        "internal/spelling.cc",
        "internal/walk.cc",
        "reader.cc",
        "source_map.cc",
        "values.cc",
        "writer.cc",
    ],
    hdrs = [
        "document.h",
        "internal/maps.h",
        "internal/spelling.h",
        "internal/walk.h",
        "reader.h",
        "source_map.h",
        "values.h",
        "writer.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:output_file",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir/proto",
        "//compiler/ir/yaml",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
        "@protobuf",
    ],
)

penstock_cc_library(
    name = "boards",
    hdrs = ["boards.h"],
    visibility = [
        "//:above_ir",
        "//runtime:__subpackages__",
    ],
)

penstock_cc_library(
    name = "checkpoints",
    hdrs = ["checkpoints.h"],
    visibility = [
        "//:above_ir",
        "//runtime/component:__subpackages__",
    ],
)

penstock_cc_library(
    name = "connectors",
    srcs = ["connectors.cc"],
    hdrs = ["connectors.h"],
    visibility = [
        "//:above_ir",
        "//runtime/component:__subpackages__",
    ],
)

penstock_cc_library(
    name = "input_types",
    srcs = ["input_types.cc"],
    hdrs = ["input_types.h"],
    implementation_deps = [
        ":ir",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//sdk",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "input_types_test",
    srcs = ["input_types_test.cc"],
    deps = [
        ":input_types",
        ":ir",
        "//sdk",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    implementation_deps = [
        ":archive",
        ":ir",
        "//compiler/diagnostics",
        "//compiler/ir/verify",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

# It calls libarchive only through dlopen, so the linker leaves that library out of a program.
penstock_cc_library(
    name = "archive",
    srcs = ["archive.cc"],
    hdrs = ["archive.h"],
    implementation_deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@libarchive//libarchive",
    ],
    deps = [
        "//sdk/base",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "archive_test",
    srcs = ["archive_test.cc"],
    deps = [
        ":archive",
        "@libarchive//libarchive",
    ],
)

penstock_cc_library(
    name = "kfp_version",
    srcs = ["kfp_version.cc"],
    hdrs = ["kfp_version.h"],
    implementation_deps = ["@abseil-cpp//absl/strings"],
)

# The parts that need no protobuf.
penstock_cc_library(
    name = "text",
    srcs = [
        "host_access.cc",
        "placeholder.cc",
        "quantity.cc",
    ],
    hdrs = [
        "host_access.h",
        "placeholder.h",
        "quantity.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
        "//sdk/base:output_file",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "ir_test",
    srcs = [
        "document_test.cc",
        "host_access_test.cc",
        "placeholder_test.cc",
    ],
    deps = [
        ":ir",
        ":text",
        "//sdk/base",
        "@nlohmann_json//:json",
    ],
)

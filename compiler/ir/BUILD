load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")
load("//third_party:proto.bzl", "penstock_cc_proto_library")

package(default_visibility = ["//:above_ir"])

penstock_cc_proto_library(
    name = "proto",
    srcs = [
        "kubernetes_executor_config.proto",
        "pipeline_spec.proto",
    ],
)

penstock_cc_library(
    name = "yaml",
    srcs = [
        "internal/yaml_builder.cc",
        "yaml.cc",
    ],
    hdrs = [
        "internal/yaml_builder.h",
        "yaml.h",
    ],
    deps = [
        "//compiler/diagnostics",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@protobuf",
        "@yaml-cpp",
    ],
)

penstock_cc_library(
    name = "document",
    srcs = ["document.cc"],
    hdrs = ["document.h"],
    deps = [
        ":proto",
        "@protobuf",
    ],
)

penstock_cc_library(
    name = "source_map",
    srcs = ["source_map.cc"],
    hdrs = ["source_map.h"],
    deps = ["//compiler/diagnostics"],
)

penstock_cc_library(
    name = "reader",
    srcs = ["reader.cc"],
    hdrs = ["reader.h"],
    deps = [
        ":document",
        ":maps",
        ":proto",
        ":source_map",
        ":spelling",
        ":yaml",
        "//compiler/diagnostics",
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@re2",
    ],
)

penstock_cc_library(
    name = "writer",
    srcs = ["writer.cc"],
    hdrs = ["writer.h"],
    deps = [
        ":document",
        ":spelling",
        ":walk",
        "//compiler/diagnostics:files",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "json_depth",
    hdrs = ["json_depth.h"],
)

penstock_cc_library(
    name = "values",
    srcs = ["values.cc"],
    hdrs = ["values.h"],
    deps = [
        ":proto",
        "@nlohmann_json//:json",
        "@protobuf",
    ],
)

penstock_cc_library(
    name = "expression",
    srcs = [
        "expression.cc",
        "internal/cel_evaluator.cc",
        "internal/cel_parser.cc",
    ],
    hdrs = [
        "expression.h",
        "internal/cel.h",
    ],
    implementation_deps = [":json_depth"],
    deps = [
        ":values",
        ":yaml",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@re2",
    ],
)

penstock_cc_library(
    name = "placeholder",
    srcs = ["placeholder.cc"],
    hdrs = ["placeholder.h"],
    implementation_deps = [":json_depth"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "verifier",
    srcs = ["verifier.cc"],
    hdrs = ["verifier.h"],
    deps = [
        ":cycles",
        ":document",
        ":maps",
        ":source_map",
        ":values",
        ":verification",
        "//compiler/diagnostics",
        "@re2",
    ],
)

penstock_cc_library(
    name = "quantity",
    srcs = ["quantity.cc"],
    hdrs = ["quantity.h"],
)

penstock_cc_library(
    name = "host_access",
    srcs = ["host_access.cc"],
    hdrs = ["host_access.h"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "maps",
    srcs = ["internal/maps.cc"],
    hdrs = ["internal/maps.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":proto",
        "@protobuf",
    ],
)

penstock_cc_library(
    name = "walk",
    srcs = ["internal/walk.cc"],
    hdrs = ["internal/walk.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":document",
        ":maps",
        "@abseil-cpp//absl/strings",
        "@protobuf",
    ],
)

penstock_cc_library(
    name = "spelling",
    srcs = ["internal/spelling.cc"],
    hdrs = ["internal/spelling.h"],
    visibility = ["//visibility:private"],
    deps = [
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@re2",
    ],
)

penstock_cc_library(
    name = "cycles",
    srcs = ["internal/cycles.cc"],
    hdrs = ["internal/cycles.h"],
    visibility = ["//visibility:private"],
    deps = ["//compiler/diagnostics"],
)

penstock_cc_library(
    name = "verification",
    srcs = [
        "internal/reporter.cc",
        "internal/verification.cc",
        "internal/verify_dag.cc",
        "internal/verify_encoding.cc",
        "internal/verify_executors.cc",
        "internal/verify_platform.cc",
    ],
    hdrs = [
        "internal/reporter.h",
        "internal/verification.h",
    ],
    implementation_deps = [":json_depth"],
    visibility = ["//visibility:private"],
    deps = [
        ":cycles",
        ":document",
        ":expression",
        ":maps",
        ":placeholder",
        ":proto",
        ":source_map",
        ":values",
        ":walk",
        ":yaml",
        "//compiler/diagnostics",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/container:inlined_vector",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@protobuf",
    ],
)

penstock_cc_test(
    name = "ir_test",
    srcs = [
        "document_test.cc",
        "expression_test.cc",
        "host_access_test.cc",
        "placeholder_test.cc",
        "verifier_test.cc",
        "yaml_test.cc",
    ],
    deps = [
        ":expression",
        ":host_access",
        ":placeholder",
        ":reader",
        ":values",
        ":verifier",
        ":writer",
        ":yaml",
        "//compiler/diagnostics:files",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

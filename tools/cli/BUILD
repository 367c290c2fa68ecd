load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "verb",
    srcs = ["verb.cc"],
    hdrs = ["verb.h"],
    # Optimising the parser triples the time that it takes to compile.
    copts = UNOPTIMIZED,
    deps = [
        "//compiler/diagnostics",
        "//compiler/internal:version",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@cli11",
    ],
)

penstock_cc_library(
    name = "source",
    srcs = ["source.cc"],
    hdrs = ["source.h"],
    deps = [
        ":verb",
        "//compiler",
        "//compiler/diagnostics",
    ],
)

penstock_cc_library(
    name = "export_options",
    srcs = ["export_options.cc"],
    hdrs = ["export_options.h"],
    deps = [
        "//compiler",
        "//compiler/ir:document",
        "//compiler/ir:host_access",
        "//compiler/ir:values",
        "//compiler/ir:verifier",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@protobuf",
        "@re2",
    ],
)

penstock_cc_library(
    name = "manifests",
    srcs = ["manifests.cc"],
    hdrs = ["manifests.h"],
    deps = [
        "//compiler",
        "//compiler/ir:document",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
)

penstock_cc_library(
    name = "export_flags",
    srcs = ["export_flags.cc"],
    hdrs = ["export_flags.h"],
    deps = [
        ":export_options",
        ":source",
        ":verb",
        "//compiler",
    ],
)

penstock_cc_library(
    name = "pipeline_verbs",
    srcs = [
        "compile_verb.cc",
        "graph_verb.cc",
        "run_verb.cc",
    ],
    hdrs = ["pipeline_verbs.h"],
    deps = [
        ":export_flags",
        ":export_options",
        ":manifests",
        ":source",
        ":verb",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:host_access",
        "//tools/graph",
        "//tools/run:run_command",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "file_verbs",
    srcs = ["file_verbs.cc"],
    hdrs = ["file_verbs.h"],
    deps = [
        ":export_options",
        ":source",
        ":verb",
        "//codegen:generate_command",
        "//compiler/diagnostics:files",
        "//compiler/ir:host_access",
        "//compiler/ir:reader",
        "//compiler/ir:verifier",
        "//compiler/spec",
        "//sdk",
    ],
)

# penstock_pipeline links this, in any workspace.
penstock_cc_library(
    name = "pipeline_main",
    srcs = ["pipeline_main.cc"],
    data = ["//tools:penstock-cluster"],
    # This repository's folder among a program's runfiles.
    local_defines = ['PENSTOCK_REPOSITORY=\\"%s\\"' % (repository_name().lstrip("@") or "penstock")],
    visibility = ["//visibility:public"],
    deps = [
        ":pipeline_verbs",
        "//compiler",
        "//compiler/internal:runfiles",
        "//sdk",
        "//tools/cluster:verbs",
        "//tools/runs",
    ],
)

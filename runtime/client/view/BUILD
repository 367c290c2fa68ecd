# A cluster's run in its author's words: its tasks, their logs and its outputs.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")
load("//third_party:proto.bzl", "penstock_cc_proto_library")

penstock_cc_proto_library(
    name = "proto",
    srcs = ["metadata.proto"],
)

penstock_cc_library(
    name = "view",
    srcs = [
        "archives.cc",
        "argo_workflow.cc",
        "grpc.cc",
        "metadata.cc",
        "outputs.cc",
        "pod_log.cc",
        "run_files.cc",
        "run_view.cc",
        "user_tasks.cc",
    ],
    hdrs = [
        "archives.h",
        "argo_workflow.h",
        "grpc.h",
        "metadata.h",
        "outputs.h",
        "pod_log.h",
        "run_files.h",
        "run_view.h",
        "task_view.h",
        "user_tasks.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":proto",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//sdk/base",
        "//sdk/base:output_file",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@libarchive//libarchive",
        "@nlohmann_json//:json",
        "@re2",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/ir/proto",
        "//runtime/client",
        "//runtime/runner:records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
        "@protobuf",
    ],
)

penstock_cc_test(
    name = "view_test",
    srcs = [
        "outputs_test.cc",
        "pod_log_test.cc",
        "user_tasks_test.cc",
    ],
    deps = [
        ":view",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@protobuf",
    ],
)

# Local runs.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "runner",
    srcs = ["run.cc"],
    hdrs = ["run.h"],
    implementation_deps = [
        ":store_header",
        "//compiler/ir",
        "//compiler/ir/verify",
        "//runtime/runner/boards",
        "//runtime/runner/caching",
        "//runtime/runner/driver",
        "//runtime/runner/launching",
        "//runtime/runner/provenance",
        "//runtime/runner/scheduling",
        "//runtime/runner/storage",
        "//runtime/runner/supplies",
        "//runtime/runner/workflow",
        "//sdk/base",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":records",
        ":store",
        ":supply_options",
        "//compiler/diagnostics",
        "//compiler/ir:load",
        "//compiler/ir:text",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "records",
    srcs = [
        "labels.cc",
        "records.cc",
    ],
    hdrs = [
        "labels.h",
        "records.h",
    ],
    implementation_deps = ["@abseil-cpp//absl/strings"],
    visibility = ["//visibility:public"],
    deps = [
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "supply_options",
    hdrs = ["supply_options.h"],
    visibility = ["//:__subpackages__"],
)

penstock_cc_library(
    name = "store",
    implementation_deps = ["//runtime/runner/storage"],
    visibility = ["//visibility:public"],
    deps = [":store_header"],
)

# The interface that storage/ implements.
penstock_cc_library(
    name = "store_header",
    hdrs = ["store.h"],
    visibility = ["//runtime/runner:__subpackages__"],
    deps = [
        ":records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "run_test",
    srcs = ["run_test.cc"],
    deps = [
        ":runner",
        ":store",
        ":store_header",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
)

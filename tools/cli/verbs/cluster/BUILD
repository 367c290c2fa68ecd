load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

# Every pipeline program's first build waits for all of this, and none of it is hot.
package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "submission",
    srcs = [
        "flags.cc",
        "ship_flags.cc",
        "submission.cc",
    ],
    hdrs = [
        "flags.h",
        "ship_flags.h",
        "submission.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//compiler/diagnostics",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

# What `penstock` and pipeline programs link. It must not depend on the client.
penstock_cc_library(
    name = "verbs",
    srcs = [
        "checks.cc",
        "cluster_verbs.cc",
    ],
    hdrs = [
        "checks.h",
        "cluster_verbs.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":imports",
        ":submission",
        "//compiler/ir",
        "//compiler/ir:checkpoints",
        "//compiler/ir:text",
        "//runtime/runner/workflow",
        "//sdk/base",
        "//sdk/base:subprocess",
        "//tools/cli/inputs",
        "//tools/image:names",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
    ],
)

# What penstock-cluster links.
penstock_cc_library(
    name = "fetch",
    srcs = ["fetch.cc"],
    hdrs = ["fetch.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/client/objects",
        "//runtime/runner/supplies:fetch_protocol",
        "//sdk/base",
        "//sdk/base:sha256",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "commands",
    srcs = [
        "commands.cc",
        "download.cc",
        "print.cc",
        "report.cc",
        "start.cc",
        "wait.cc",
    ],
    hdrs = [
        "commands.h",
        "download.h",
        "print.h",
        "report.h",
        "start.h",
        "wait.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:task_files",
        "//tools/cli/terminal",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
    ],
    deps = [
        ":submission",
        "//compiler/diagnostics",
        "//runtime/client",
        "//runtime/client/objects",
        "//runtime/client/view",
        "//runtime/runner:records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "imports",
    srcs = [
        "imports.cc",
        "reuse.cc",
    ],
    hdrs = [
        "imports.h",
        "reuse.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//sdk/base:digest",
        "@abseil-cpp//absl/strings",
    ],
    deps = ["@nlohmann_json//:json"],
)

# What penstock-cluster does before it uploads a pipeline.
penstock_cc_library(
    name = "ship",
    srcs = [
        "images.cc",
        "ship.cc",
        "staging.cc",
    ],
    hdrs = [
        "images.h",
        "ship.h",
        "staging.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":commands",
        ":imports",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//runtime/client/registry",
        "//sdk/base",
        "//sdk/base:sha256",
        "//tools/image:layout",
        "//tools/image:names",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
        "@re2",
    ],
    deps = [
        ":submission",
        "//runtime/client/objects",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_test(
    name = "reuse_test",
    srcs = ["reuse_test.cc"],
    deps = [
        ":imports",
        "//compiler",
        "//compiler/ir",
        "//sdk",
        "@nlohmann_json//:json",
    ],
)

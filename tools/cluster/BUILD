load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

# Every pipeline program's first build waits for all of this, and none of it is hot.
package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "submission",
    srcs = [
        "flags.cc",
        "submission.cc",
    ],
    hdrs = [
        "flags.h",
        "submission.h",
    ],
    copts = UNOPTIMIZED,
    deps = [
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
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
    deps = [
        ":submission",
        "//compiler/diagnostics",
        "//compiler/ir:document",
        "//compiler/ir:host_access",
        "//compiler/ir:writer",
        "//runtime/runner:arguments",
        "//runtime/runner:plan",
        "//tools/cli:export_flags",
        "//tools/cli:source",
        "//tools/cli:verb",
        "@abseil-cpp//absl/strings",
    ],
)

# What penstock-cluster links.
penstock_cc_library(
    name = "commands",
    srcs = [
        "commands.cc",
        "display.cc",
        "start.cc",
        "wait.cc",
    ],
    hdrs = [
        "commands.h",
        "display.h",
        "start.h",
        "wait.h",
    ],
    copts = UNOPTIMIZED,
    deps = [
        ":submission",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "//runtime/client",
        "//tools/run:display",
        "//tools/run:table",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
        "@xxhash",
    ],
)

# Starts one task of a kept run again, away from the store.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "replaying",
    srcs = [
        "kept_task.cc",
        "replay.cc",
        "store_mirror.cc",
    ],
    hdrs = [
        "kept_task.h",
        "replay.h",
        "store_mirror.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//runtime/component/contract:flags",
        "//runtime/runner/storage",
        "//runtime/runner/supplies",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    visibility = ["//tools/cli:__subpackages__"],
    deps = [
        "//compiler/ir:load",
        "//compiler/ir:text",
        "//runtime/runner:records",
        "//runtime/runner:store_header",
        "//runtime/runner:supply_options",
        "//runtime/runner/launching",
        "//runtime/runner/scheduling",
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

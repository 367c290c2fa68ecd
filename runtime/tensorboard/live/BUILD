# The writer that uploads to an object store as it goes.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "live",
    srcs = [
        "mirror.cc",
        "uploader.cc",
        "writer.cc",
    ],
    hdrs = [
        "mirror.h",
        "uploader.h",
        "writer.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":run_folder",
        "//compiler/ir:boards",
        "//runtime/component/contract:flags",
        "//sdk/base",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/client/objects",
        "//runtime/component",
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "run_folder",
    srcs = ["run_folder.cc"],
    hdrs = ["run_folder.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir:boards",
        "//sdk/base",
        "//sdk/base:digest",
        "@abseil-cpp//absl/strings",
    ],
    visibility = [
        "//runtime/runner:__subpackages__",
        "//tools/report:__pkg__",
    ],
    deps = [
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "live_test",
    srcs = [
        "mirror_test.cc",
        "run_folder_test.cc",
        "writer_test.cc",
    ],
    deps = [
        ":live",
        ":run_folder",
        "//runtime/client:scripted_server",
        "//runtime/component",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

# HTTP for the clients of object stores and image registries.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "transport",
    srcs = ["transport.cc"],
    hdrs = ["transport.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@curl",
        "@re2",
    ],
    visibility = ["//runtime/client:__subpackages__"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "capture",
    srcs = ["capture.cc"],
    hdrs = ["capture.h"],
    copts = UNOPTIMIZED,
    visibility = ["//tools:__subpackages__"],
    deps = [
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

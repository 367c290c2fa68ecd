# The TensorBoard folders of a local run.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "boards",
    srcs = ["boards.cc"],
    hdrs = ["boards.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir:boards",
        "//runtime/tensorboard/live:run_folder",
        "//sdk/base",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
    visibility = ["//runtime/runner:__pkg__"],
    deps = ["//runtime/runner/launching"],
)

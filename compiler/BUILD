load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "compiler",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/internal:lower",
        "//compiler/internal:passes",
        "//compiler/ir:verifier",
        "//compiler/ir:writer",
        "//sdk",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/internal:passes",
        "//sdk",
        "@abseil-cpp//absl/strings",
    ],
)

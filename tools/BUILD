load("//third_party:cc.bzl", "penstock_cc_binary")

penstock_cc_binary(
    name = "penstock",
    srcs = ["penstock.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//tools/cli:file_verbs",
        "//tools/cli:pipeline_verbs",
        "//tools/events",
        "//tools/runs",
        "//tools/transform",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

penstock_cc_binary(
    name = "penstock",
    srcs = ["penstock.cc"],
    data = [
        ":penstock-cluster",
        ":penstock-transform",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//tools/cli:file_verbs",
        "//tools/cli:pipeline_verbs",
        "//tools/cluster:verbs",
        "//tools/events",
        "//tools/init",
        "//tools/runs",
    ],
)

penstock_cc_binary(
    name = "penstock-cluster",
    srcs = ["penstock_cluster.cc"],
    copts = UNOPTIMIZED,
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        "//runtime/client",
        "//tools/cli:verb",
        "//tools/cluster:commands",
        "//tools/cluster:submission",
        "//tools/run:display",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_binary(
    name = "penstock-transform",
    srcs = ["penstock_transform.cc"],
    deps = [
        "//runtime/analysis:io",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status:statusor",
    ],
)

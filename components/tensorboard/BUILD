load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//visibility:public"])

exports_files(["tensorboard.yaml"])

penstock_component(
    name = "tensorboard",
    include_prefix = "penstock/components/tensorboard",
    namespace = "penstock",
    on_host = True,
    spec = "tensorboard.yaml",
)

penstock_component(
    name = "locate",
    include_prefix = "penstock/components/tensorboard",
    namespace = "penstock::internal",
    on_host = True,
    spec = "locate.yaml",
    visibility = ["//visibility:private"],
)

penstock_cc_library(
    name = "board",
    srcs = ["board.cc"],
    hdrs = ["board.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":locate",
        ":tensorboard",
        "//compiler/ir:boards",
        "//sdk:kubernetes",
        "//sdk/graph",
        "//sdk/graph:definition",
        "//sdk/graph:expression",
    ],
    deps = ["//sdk"],
)

penstock_cc_test(
    name = "tensorboard_test",
    srcs = ["tensorboard_test.cc"],
    data = [
        "tensorboard.yaml",
        "//tools:penstock",
    ],
    deps = [
        "//runtime/component:viewers",
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

# The programs that tools/bench measures.

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "penstock_cc_binary")

penstock_component(
    name = "increment",
    spec = "increment.yaml",
)

penstock_cc_binary(
    name = "compile_shapes",
    srcs = ["compile_shapes.cc"],
    deps = [
        ":increment",
        "//compiler",
    ],
)

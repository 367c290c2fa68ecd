load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")

penstock_component(
    name = "trace",
    srcs = ["trace.cc"],
    spec = "trace.yaml",
    deps = [
        "//examples/tutorial/01_pipeline:fares",
        "//runtime/tensorboard/live",
    ],
)

penstock_pipeline(
    name = "curves",
    srcs = ["curves.cc"],
    deps = [
        ":trace",
        "//components/tensorboard:board",
    ],
)

sh_test(
    name = "curves_test",
    size = "small",
    srcs = ["curves_test.sh"],
    data = [
        ":curves",
        "//examples/tutorial:expect.sh",
        "//examples/tutorial:trips.txt",
        "//tools:penstock",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["*"]),
    visibility = ["//examples/tutorial:__pkg__"],
)

load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")

package(default_visibility = ["//examples/tutorial:__subpackages__"])

penstock_component(
    name = "announce",
    on_host = True,
    spec = "announce.yaml",
)

penstock_pipeline(
    name = "sweep",
    srcs = ["sweep.cc"],
    deps = [
        ":announce",
        "//examples/tutorial/01_pipeline:train",
    ],
)

sh_test(
    name = "sweep_test",
    size = "small",
    srcs = ["sweep_test.sh"],
    data = [
        ":sweep",
        "//examples/tutorial:expect.sh",
        "//examples/tutorial:trips.txt",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["*"]),
    visibility = ["//examples/tutorial:__pkg__"],
)

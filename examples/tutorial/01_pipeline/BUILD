load("@rules_cc//cc:defs.bzl", "cc_library")
load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")

package(default_visibility = ["//examples/tutorial:__subpackages__"])

cc_library(
    name = "fares",
    hdrs = ["fares.h"],
)

penstock_component(
    name = "train",
    srcs = ["train.cc"],
    spec = "train.yaml",
    deps = [":fares"],
)

penstock_pipeline(
    name = "first",
    srcs = ["first.cc"],
    deps = [":train"],
)

sh_test(
    name = "first_test",
    size = "small",
    srcs = ["first_test.sh"],
    data = [
        ":first",
        "//examples/tutorial:expect.sh",
        "//examples/tutorial:trips.txt",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["*"]),
    visibility = ["//examples/tutorial:__pkg__"],
)

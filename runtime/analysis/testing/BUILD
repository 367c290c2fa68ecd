load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = [
    "//:above_runtime",
    "//runtime/analysis:__subpackages__",
])

penstock_cc_library(
    name = "frames",
    testonly = True,
    srcs = ["frames.cc"],
    hdrs = ["frames.h"],
    copts = UNOPTIMIZED,
    deps = ["//runtime/analysis:fit"],
)

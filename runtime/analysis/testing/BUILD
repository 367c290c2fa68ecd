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
    implementation_deps = [
        "//runtime/analysis/evaluation",
        "//runtime/analysis/fitting",
        "//runtime/analysis/graph",
        "//runtime/analysis/times",
        "//sdk/base",
        "//sdk/base:digest",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/analysis:headers",
        "@abseil-cpp//absl/status:statusor",
    ],
)

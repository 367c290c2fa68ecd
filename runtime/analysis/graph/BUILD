# The graph of a preprocessing function, and the interfaces of its kernels, accumulators and sources.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//components/analysis:__pkg__",
    "//runtime/analysis:__subpackages__",
    "//tests/formats:__pkg__",
    "//tests/fuzz:__pkg__",
])

penstock_cc_library(
    name = "graph",
    srcs = [
        "cells.cc",
        "conventions.cc",
        "encoding.cc",
        "frame.cc",
        "node.cc",
        "time_value.cc",
        "types.cc",
    ],
    hdrs = [
        "accumulator.h",
        "cells.h",
        "conventions.h",
        "encoding.h",
        "kernel.h",
        "large_vectors.h",
        "node.h",
        "source.h",
        "time_value.h",
    ],
    implementation_deps = [
        "//sdk/base:digest",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    deps = [
        "//runtime/analysis:headers",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

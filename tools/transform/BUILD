load("//third_party:cc.bzl", "penstock_cc_library")

# It links Arrow, so pipeline programs do without it.
penstock_cc_library(
    name = "transform",
    srcs = ["transform_verb.cc"],
    hdrs = ["transform_verb.h"],
    visibility = ["//tools:__pkg__"],
    deps = [
        "//runtime/analysis:io",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status:statusor",
    ],
)

# The code that mappers run. Serving links all of it, and none of the analyzers.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "registry",
    srcs = ["registry.cc"],
    deps = ["//runtime/analysis:graph"],
)

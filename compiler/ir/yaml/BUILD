# Reads YAML, and keeps the place of each node.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_ir"])

penstock_cc_library(
    name = "yaml",
    srcs = [
        "builder.cc",
        "yaml.cc",
    ],
    hdrs = [
        "builder.h",
        "yaml.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@yaml-cpp",
    ],
    deps = ["//compiler/diagnostics"],
)

penstock_cc_test(
    name = "yaml_test",
    srcs = ["yaml_test.cc"],
    deps = [":yaml"],
)

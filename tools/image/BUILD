load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "image",
    srcs = [
        "base.cc",
        "libraries.cc",
        "oci.cc",
        "tar.cc",
    ],
    hdrs = [
        "base.h",
        "libraries.h",
        "oci.h",
        "tar.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:subprocess",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@libarchive//libarchive",
        "@openssl//:crypto",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//sdk",
        "@abseil-cpp//absl/status:statusor",
    ],
)

# penstock_image runs this, in any workspace.
penstock_cc_binary(
    name = "rule_main",
    srcs = ["rule_main.cc"],
    copts = UNOPTIMIZED,
    visibility = ["//codegen:__pkg__"],
    deps = [
        ":image",
        "//sdk",
        "//sdk/base",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "image_test",
    srcs = ["image_test.cc"],
    data = [
        "//tests/integration/startup:probe_program",
        "@penstock_environment//:environment.json",
    ],
    deps = [
        ":image",
        "//sdk",
        "//sdk/base",
        "//sdk/graph:definition",
    ],
)

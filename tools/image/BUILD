load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "image",
    srcs = [
        "base.cc",
        "environment.cc",
        "libraries.cc",
        "machine_image.cc",
        "oci.cc",
        "records.cc",
        "system.cc",
        "tar.cc",
    ],
    hdrs = [
        "base.h",
        "environment.h",
        "libraries.h",
        "machine_image.h",
        "oci.h",
        "records.h",
        "system.h",
        "tar.h",
    ],
    # Its time goes into the libraries that compress and digest.
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":names",
        "//sdk/base",
        "//sdk/base:sha256",
        "//sdk/base:subprocess",
        "//sdk/graph:definition",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@libarchive//libarchive",
        "@nlohmann_json//:json",
        "@re2",
    ],
    deps = [
        ":layout",
        "//compiler/diagnostics",
        "//sdk",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["layout.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@libarchive//libarchive",
        "@nlohmann_json//:json",
        "@re2",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

penstock_cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = ["@abseil-cpp//absl/status"],
)

# penstock_image runs this, in any workspace.
penstock_cc_binary(
    name = "rule_main",
    srcs = ["rule_main.cc"],
    copts = UNOPTIMIZED,
    visibility = ["//codegen:__pkg__"],
    deps = [
        ":image",
        ":layout",
        "//sdk",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

# CMake's penstock_image runs this.
penstock_cc_binary(
    name = "cmake_main",
    srcs = ["cmake_main.cc"],
    copts = UNOPTIMIZED,
    deps = [
        ":image",
        "@abseil-cpp//absl/status",
        "@openssl//:crypto",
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

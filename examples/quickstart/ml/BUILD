load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

# The job itself, in plain C++ that knows nothing of pipelines.
package(default_visibility = ["//examples/quickstart:__subpackages__"])

penstock_cc_library(
    name = "ml",
    srcs = [
        "softmax.cc",
        "storage.cc",
        "table.cc",
    ],
    hdrs = [
        "softmax.h",
        "storage.h",
        "table.h",
    ],
    implementation_deps = ["@nlohmann_json//:json"],
    deps = [
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_library(
    name = "split",
    srcs = ["split.cc"],
    hdrs = ["split.h"],
    implementation_deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "parquet",
    srcs = ["parquet.cc"],
    hdrs = ["parquet.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "@arrow",
        "@arrow//:parquet",
    ],
    deps = [
        "//runtime/analysis:read_frame",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_test(
    name = "ml_test",
    srcs = ["ml_test.cc"],
    deps = [
        ":ml",
        ":split",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

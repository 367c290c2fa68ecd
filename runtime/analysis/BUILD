# Feature analysis. The public headers are here, and the folders below implement them.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

# Every public target offers all the headers, and links only its own part.
penstock_cc_library(
    name = "headers",
    hdrs = [
        "analysis.h",
        "analyzers.h",
        "columns.h",
        "custom.h",
        "dataset.h",
        "fallback.h",
        "features.h",
        "fit.h",
        "fitted_transform.h",
        "floats.h",
        "frame.h",
        "imputing.h",
        "inspect.h",
        "internal/arguments.h",
        "internal/register.h",
        "io.h",
        "keyed_buckets.h",
        "lookups.h",
        "mappers.h",
        "plan.h",
        "read_frame.h",
        "row.h",
        "row_function.h",
        "row_origin.h",
        "tables.h",
        "target_encoding.h",
        "times.h",
        "types.h",
        "validate.h",
    ],
    visibility = ["//runtime/analysis:__subpackages__"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "analysis",
    srcs = [
        "custom.cc",
        "features.cc",
        "lookups.cc",
        "mappers.cc",
        "splitting.cc",
        "target_encoding.cc",
        "times.cc",
    ],
    implementation_deps = [
        "//runtime/analysis/accumulators",
        "//runtime/analysis/fitting",
        "//runtime/analysis/graph",
        "//runtime/analysis/kernels",
        "//runtime/analysis/times",
        "//sdk/base",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

penstock_cc_library(
    name = "row",
    srcs = [
        "row.cc",
        "row_floats.cc",
    ],
    implementation_deps = [
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "//runtime/analysis/times",
        "//sdk/base",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

penstock_cc_library(
    name = "read_frame",
    srcs = ["read_frame.cc"],
    implementation_deps = [
        "//runtime/analysis/graph",
        "//runtime/analysis/times",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

penstock_cc_library(
    name = "io",
    implementation_deps = ["//runtime/analysis/formats"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

penstock_cc_library(
    name = "validate",
    implementation_deps = ["//runtime/analysis/checking"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

penstock_cc_test(
    name = "lookups_test",
    srcs = ["lookups_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
        "@xxhash",
    ],
)

penstock_cc_test(
    name = "features_test",
    srcs = ["features_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/testing:frames",
    ],
)

penstock_cc_test(
    name = "row_test",
    srcs = ["row_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        ":row",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_test(
    name = "fit_test",
    srcs = [
        "fit_test.cc",
        "plan_test.cc",
    ],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "cache_test",
    srcs = ["cache_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "mappers_test",
    srcs = ["mappers_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/graph",
        "//runtime/analysis/kernels",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
)

penstock_cc_test(
    name = "analyzers_test",
    srcs = ["analyzers_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        "//runtime/analysis/accumulators",
        "//runtime/analysis/accumulators:eigenvectors",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "preprocessing_test",
    srcs = [
        "imputing_test.cc",
        "keyed_buckets_test.cc",
        "row_function_test.cc",
        "target_encoding_test.cc",
    ],
    deps = [
        ":analysis",
        ":headers",
        ":row",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "times_test",
    srcs = ["times_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        ":row",
        "//runtime/analysis/testing:frames",
        "//runtime/analysis/times",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_test(
    name = "selection_test",
    srcs = ["selection_test.cc"],
    deps = [
        ":analysis",
        ":headers",
        ":row",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

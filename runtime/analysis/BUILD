load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = [
    "//:above_runtime",
    "//runtime/analysis:__subpackages__",
])

penstock_cc_library(
    name = "frame",
    srcs = [
        "frame.cc",
        "types.cc",
    ],
    hdrs = [
        "frame.h",
        "types.h",
    ],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
    precompiled = False,
)

# What mappers, analyzers and sources are built on.
penstock_cc_library(
    name = "graph",
    srcs = [
        "internal/cells.cc",
        "internal/encoding.cc",
        "internal/node.cc",
    ],
    hdrs = [
        "columns.h",
        "dataset.h",
        "internal/accumulator.h",
        "internal/cells.h",
        "internal/encoding.h",
        "internal/kernel.h",
        "internal/node.h",
        "internal/source.h",
        "internal/status.h",
        "tables.h",
    ],
    implementation_deps = [
        "@abseil-cpp//absl/container:flat_hash_set",
        "@xxhash",
    ],
    precompiled = False,
    deps = [
        ":frame",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "threads",
    srcs = ["internal/threads.cc"],
    hdrs = ["internal/threads.h"],
    deps = ["@abseil-cpp//absl/functional:function_ref"],
)

penstock_cc_library(
    name = "fitted_transform",
    srcs = [
        "fitted_transform.cc",
        "internal/program.cc",
    ],
    hdrs = [
        "fitted_transform.h",
        "internal/fitted.h",
        "internal/program.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics:files",
        "//runtime/analysis/internal/kernels:registry",
    ],
    precompiled = False,
    deps = [":graph"],
)

penstock_cc_library(
    name = "plan",
    srcs = [
        "internal/graph.cc",
        "plan.cc",
    ],
    hdrs = [
        "internal/graph.h",
        "plan.h",
    ],
    implementation_deps = ["@abseil-cpp//absl/container:flat_hash_set"],
    deps = [":graph"],
)

penstock_cc_library(
    name = "fit",
    srcs = [
        "fit.cc",
        "internal/cache.cc",
        "internal/fitting.cc",
        "internal/reduce.cc",
    ],
    hdrs = [
        "fit.h",
        "internal/cache.h",
        "internal/fitting.h",
        "internal/reduce.h",
    ],
    implementation_deps = [
        ":threads",
        "//compiler/diagnostics:files",
    ],
    deps = [
        ":fitted_transform",
        ":plan",
    ],
)

penstock_cc_library(
    name = "row",
    srcs = ["row.cc"],
    hdrs = ["row.h"],
    implementation_deps = [
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
    ],
    precompiled = False,
    visibility = ["//visibility:public"],
    deps = [
        ":fitted_transform",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "mappers",
    srcs = ["mappers.cc"],
    hdrs = [
        "internal/arguments.h",
        "mappers.h",
    ],
    implementation_deps = ["//runtime/analysis/internal/kernels:registry"],
    deps = [":graph"],
)

penstock_cc_library(
    name = "fallback",
    hdrs = ["fallback.h"],
)

penstock_cc_library(
    name = "lookups",
    srcs = ["lookups.cc"],
    hdrs = ["lookups.h"],
    implementation_deps = [
        "//runtime/analysis/internal/kernels:key_index",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
    ],
    deps = [":graph"],
)

penstock_cc_library(
    name = "read_frame",
    srcs = ["read_frame.cc"],
    hdrs = ["read_frame.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "lookups_test",
    srcs = ["lookups_test.cc"],
    deps = [
        ":fit",
        ":graph",
        ":lookups",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
        "@xxhash",
    ],
)

penstock_cc_library(
    name = "analyzers",
    srcs = [
        "internal/accumulators/covariance.cc",
        "internal/accumulators/eigenvectors.cc",
        "internal/accumulators/elementwise.cc",
        "internal/accumulators/histogram.cc",
        "internal/accumulators/key_finder.cc",
        "internal/accumulators/keys.cc",
        "internal/accumulators/per_key.cc",
        "internal/accumulators/quantile_sketch.cc",
        "internal/accumulators/quantiles.cc",
        "internal/accumulators/statistics.cc",
        "internal/accumulators/token_counts.cc",
        "internal/accumulators/values.cc",
        "internal/accumulators/vocabulary.cc",
    ],
    hdrs = [
        "analyzers.h",
        "internal/accumulators/by_key.h",
        "internal/accumulators/eigenvectors.h",
        "internal/accumulators/elementwise.h",
        "internal/accumulators/key_finder.h",
        "internal/accumulators/keys.h",
        "internal/accumulators/quantile_sketch.h",
        "internal/accumulators/radix.h",
        "internal/accumulators/states.h",
        "internal/accumulators/statistics.h",
        "internal/accumulators/token_counts.h",
        "internal/accumulators/values.h",
    ],
    copts = [
        "-O3",
        "-ffp-contract=off",
    ],
    implementation_deps = ["@xxhash"],
    deps = [":graph"],
)

penstock_cc_library(
    name = "custom",
    srcs = ["custom.cc"],
    hdrs = ["custom.h"],
    deps = [":graph"],
)

penstock_cc_library(
    name = "features",
    srcs = ["features.cc"],
    hdrs = ["features.h"],
    implementation_deps = [
        ":mappers",
        "//runtime/analysis/internal/kernels:scalers",
    ],
    deps = [
        ":analyzers",
        ":fallback",
        ":graph",
        ":lookups",
    ],
)

penstock_cc_test(
    name = "features_test",
    srcs = ["features_test.cc"],
    deps = [
        ":features",
        ":fit",
        ":plan",
        "//runtime/analysis/testing:frames",
    ],
)

penstock_cc_test(
    name = "row_test",
    srcs = ["row_test.cc"],
    deps = [
        ":analysis",
        ":row",
        "//runtime/analysis/testing:frames",
    ],
)

penstock_cc_library(
    name = "io",
    srcs = glob(
        ["internal/io/*.cc"],
        exclude = ["internal/io/*_test.cc"],
    ),
    hdrs = ["io.h"] + glob(["internal/io/*.h"]),
    copts = ["-fvect-cost-model=dynamic"],
    implementation_deps = [
        ":threads",
        "//compiler/diagnostics",
        "@abseil-cpp//absl/time",
        "@arrow",
        "@arrow//:parquet",
        "@nlohmann_json//:json",
    ],
    visibility = ["//visibility:public"],
    deps = [":fitted_transform"],
)

penstock_cc_library(
    name = "analysis",
    hdrs = ["analysis.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":analyzers",
        ":custom",
        ":features",
        ":fit",
        ":lookups",
        ":mappers",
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
        "//compiler/diagnostics:files",
        "//runtime/analysis/testing:frames",
    ],
)

penstock_cc_test(
    name = "mappers_test",
    srcs = ["mappers_test.cc"],
    deps = [
        ":mappers",
        "//runtime/analysis/internal/kernels:text_and_lists",
        "//runtime/analysis/testing:frames",
        "@re2",
    ],
)

penstock_cc_test(
    name = "analyzers_test",
    srcs = ["analyzers_test.cc"],
    deps = [
        ":analyzers",
        ":custom",
        "//runtime/analysis/testing:frames",
    ],
)

penstock_cc_test(
    name = "io_test",
    srcs = ["internal/io/io_test.cc"],
    deps = [
        ":fit",
        ":io",
        ":mappers",
        "//compiler/diagnostics:files",
        "//runtime/analysis/testing:frames",
        "@arrow",
        "@arrow//:parquet",
    ],
)

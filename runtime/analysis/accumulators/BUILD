# The code that analyzers run.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "accumulators",
    srcs = [
        "covariance.cc",
        "elementwise.cc",
        "exact_quantile.cc",
        "histogram.cc",
        "key_finder.cc",
        "keyed_quantiles.cc",
        "keys.cc",
        "label_moments.cc",
        "mode.cc",
        "per_key.cc",
        "quantile_sketch.cc",
        "quantiles.cc",
        "statistics.cc",
        "token_counts.cc",
        "values.cc",
        "vocabulary.cc",
    ],
    hdrs = [
        "by_key.h",
        "elementwise.h",
        "key_finder.h",
        "keys.h",
        "label_moments.h",
        "quantile_sketch.h",
        "quantiles.h",
        "radix.h",
        "states.h",
        "statistics.h",
        "token_counts.h",
        "values.h",
    ],
    copts = ["-ffp-contract=off"],
    implementation_deps = [
        ":eigenvectors",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
        "@xxhash",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "eigenvectors",
    srcs = ["eigenvectors.cc"],
    hdrs = ["eigenvectors.h"],
    copts = ["-ffp-contract=off"],
    implementation_deps = [
        "@abseil-cpp//absl/status",
        "@eigen",
    ],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

# The code that mappers run. Serving links all of it, and none of the analyzers.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "registry",
    srcs = ["registry.cc"],
    precompiled = False,
    deps = [
        ":expressions",
        ":lookups",
        ":scalers",
        ":text_and_lists",
        "//runtime/analysis:graph",
    ],
)

penstock_cc_library(
    name = "expressions",
    srcs = [
        "arithmetic.cc",
        "conversions.cc",
        "itemwise.cc",
        "operands.cc",
        "selection.cc",
    ],
    hdrs = [
        "expressions.h",
        "itemwise.h",
        "operands.h",
        "text_function.h",
    ],
    # These let loops be vectorised, and change no result.
    copts = [
        "-O3",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
    ],
    precompiled = False,
    deps = ["//runtime/analysis:graph"],
)

penstock_cc_library(
    name = "key_index",
    srcs = ["key_index.cc"],
    hdrs = [
        "key_index.h",
        "table_operands.h",
    ],
    implementation_deps = ["@xxhash"],
    precompiled = False,
    deps = [
        "//runtime/analysis:graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "lookups",
    srcs = [
        "buckets.cc",
        "keys.cc",
        "weights.cc",
    ],
    hdrs = ["lookups.h"],
    copts = ["-O3"],
    implementation_deps = [":key_index"],
    precompiled = False,
    deps = ["//runtime/analysis:graph"],
)

penstock_cc_library(
    name = "scalers",
    srcs = ["scalers.cc"],
    hdrs = ["scalers.h"],
    copts = ["-O3"],
    implementation_deps = [":key_index"],
    precompiled = False,
    deps = [
        "//runtime/analysis:fallback",
        "//runtime/analysis:graph",
    ],
)

penstock_cc_library(
    name = "text_and_lists",
    srcs = [
        "list_values.cc",
        "lists.cc",
        "patterns.cc",
        "text.cc",
        "tokens.cc",
        "unicode.cc",
    ],
    hdrs = [
        "case_table.h",
        "unicode.h",
    ],
    implementation_deps = [
        "@abseil-cpp//absl/hash",
        "@re2",
        "@xxhash",
    ],
    precompiled = False,
    deps = [":expressions"],
)

# The code that mappers run. Serving links all of it, and none of the accumulators.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//runtime/analysis:__subpackages__"])

penstock_cc_library(
    name = "kernels",
    srcs = [
        "arithmetic.cc",
        "buckets.cc",
        "conversions.cc",
        "itemwise.cc",
        "keyed_buckets.cc",
        "keys.cc",
        "list_values.cc",
        "lists.cc",
        "operands.cc",
        "patterns.cc",
        "registry.cc",
        "row_functions.cc",
        "scalers.cc",
        "selection.cc",
        "table_index.cc",
        "target_encoding.cc",
        "text.cc",
        "times.cc",
        "tokens.cc",
        "unicode.cc",
        "weights.cc",
    ],
    hdrs = [
        "case_table.h",
        "expressions.h",
        "itemwise.h",
        "lookups.h",
        "operands.h",
        "row_functions.h",
        "same_key.h",
        "scalers.h",
        "table_index.h",
        "table_operands.h",
        "target_encoding.h",
        "text_function.h",
        "unicode.h",
    ],
    copts = [
        "-ffp-contract=off",
        # Loops that must have no branch combine Booleans with & and |.
        "-Wno-bitwise-instead-of-logical",
    ],
    implementation_deps = [
        "//runtime/analysis/times",
        "//sdk/base",
        "@abseil-cpp//absl/hash",
        "@re2",
        "@xxhash",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "same_key_test",
    srcs = ["same_key_test.cc"],
    deps = [":kernels"],
)

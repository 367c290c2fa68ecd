# Reads and writes CSV, Parquet and Arrow data.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = [
    "//components/analysis:__pkg__",
    "//runtime/analysis:__subpackages__",
    "//tests/fuzz:__pkg__",
    "//tools:__pkg__",
])

penstock_cc_library(
    name = "formats",
    srcs = [
        "added_columns.cc",
        "arrow/column.cc",
        "arrow/data.cc",
        "arrow/schema.cc",
        "arrow/transform_batches.cc",
        "arrow/value_text.cc",
        "column_names.cc",
        "conversion.cc",
        "csv/blocks.cc",
        "csv/column.cc",
        "csv/json_lists.cc",
        "csv/layout.cc",
        "csv/numbers.cc",
        "csv/rows.cc",
        "csv/sink.cc",
        "csv/source.cc",
        "csv/splitting.cc",
        "csv/tidying.cc",
        "files.cc",
        "listing.cc",
        "number_text.cc",
        "output_table.cc",
        "parquet/arrow_sink.cc",
        "parquet/column.cc",
        "parquet/delta_encoder.cc",
        "parquet/hybrid_decoder.cc",
        "parquet/number_pages.cc",
        "parquet/page_index.cc",
        "parquet/sink.cc",
        "parquet/snappy.cc",
        "parquet/snappy_pages.cc",
        "parquet/source.cc",
        "paths.cc",
        "place.cc",
        "transform_file.cc",
        "transform_parts.cc",
        "widening.cc",
    ],
    hdrs = [
        "added_columns.h",
        "arrow/column.h",
        "arrow/schema.h",
        "arrow/status.h",
        "arrow/stored.h",
        "arrow/value_text.h",
        "column_names.h",
        "conversion.h",
        "csv/blocks.h",
        "csv/column.h",
        "csv/json_lists.h",
        "csv/layout.h",
        "csv/numbers.h",
        "csv/rows.h",
        "csv/short_decimals.h",
        "csv/splitting.h",
        "csv/tidying.h",
        "files.h",
        "listing.h",
        "number_text.h",
        "one_file.h",
        "output_table.h",
        "parquet/column.h",
        "parquet/delta_encoder.h",
        "parquet/hybrid_decoder.h",
        "parquet/number_pages.h",
        "parquet/page_index.h",
        "parquet/snappy.h",
        "parquet/snappy_pages.h",
        "place.h",
        "sink.h",
        "time_cells.h",
        "widening.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:output_file",
        "//sdk/base:threads",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "//runtime/analysis/times",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "conventions_test",
    srcs = ["conventions_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis:row",
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "csv_test",
    srcs = ["csv/csv_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "io_test",
    srcs = ["io_test.cc"],
    deps = [
        ":formats",
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis/graph",
        "//runtime/analysis/testing:frames",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "stored_types_test",
    srcs = ["stored_types_test.cc"],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "@abseil-cpp//absl/strings",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "paths_test",
    srcs = ["paths_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "pages_test",
    srcs = ["parquet/pages_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//sdk/base",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "splitting_test",
    srcs = ["csv/splitting_test.cc"],
    deps = [
        ":formats",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "times_test",
    srcs = ["times_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "//runtime/analysis:row",
        "@abseil-cpp//absl/strings",
        "@arrow",
        "@arrow//:parquet",
    ],
)

penstock_cc_test(
    name = "output_table_test",
    srcs = ["output_table_test.cc"],
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:headers",
        "//runtime/analysis:io",
        "//sdk/base",
        "@arrow",
    ],
)

penstock_cc_test(
    name = "snappy_test",
    srcs = ["parquet/snappy_test.cc"],
    deps = [
        ":formats",
        "@arrow",
    ],
)

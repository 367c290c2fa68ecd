load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "writer",
    srcs = ["writer.cc"],
    hdrs = ["writer.h"],
    precompiled = False,
    visibility = ["//visibility:public"],
    deps = [
        ":content",
        ":format",
        ":media",
        ":sink",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "format",
    srcs = [
        "internal/events.cc",
        "internal/record.cc",
        "internal/wire.cc",
    ],
    hdrs = [
        "internal/events.h",
        "internal/record.h",
        "internal/short_scalar.h",
        "internal/wire.h",
    ],
    precompiled = False,
    deps = [
        ":content",
        "@crc32c",
    ],
)

penstock_cc_library(
    name = "content",
    srcs = ["distribution.cc"],
    hdrs = [
        "content.h",
        "distribution.h",
        "hyperparameter.h",
        "predictions.h",
    ],
    precompiled = False,
)

penstock_cc_library(
    name = "media",
    srcs = [
        "internal/media.cc",
        "internal/projector.cc",
    ],
    hdrs = [
        "internal/media.h",
        "internal/projector.h",
    ],
    precompiled = False,
    deps = [
        ":content",
        ":format",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@libpng",
    ],
)

penstock_cc_library(
    name = "sink",
    srcs = [
        "internal/event_file.cc",
        "internal/sink.cc",
    ],
    hdrs = [
        "internal/event_file.h",
        "internal/sink.h",
    ],
    precompiled = False,
    deps = [
        ":format",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "writer_test",
    srcs = ["writer_test.cc"],
    deps = [
        ":format",
        ":sink",
        ":writer",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "reader",
    srcs = [
        "curves.cc",
        "internal/find_runs.cc",
        "internal/parse.cc",
        "internal/record_scanner.cc",
        "internal/run_reader.cc",
        "reader.cc",
        "value.cc",
    ],
    hdrs = [
        "curves.h",
        "internal/fields.h",
        "internal/find_runs.h",
        "internal/parse.h",
        "internal/problems.h",
        "internal/record_scanner.h",
        "internal/run_reader.h",
        "reader.h",
        "value.h",
    ],
    precompiled = False,
    visibility = ["//visibility:public"],
    deps = [
        ":format",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "reader_test",
    srcs = ["reader_test.cc"],
    deps = [
        ":format",
        ":reader",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

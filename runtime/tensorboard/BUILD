# The writer and the reader of TensorBoard's event files.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "writer",
    srcs = [
        "internal/event_file.cc",
        "internal/media.cc",
        "internal/projector.cc",
        "internal/sink.cc",
        "writer.cc",
    ],
    hdrs = [
        "internal/event_file.h",
        "internal/media.h",
        "internal/per_process.h",
        "internal/projector.h",
        "internal/sink.h",
        "writer.h",
    ],
    implementation_deps = [
        "//runtime/tensorboard/records",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@libpng",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":events",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "reader",
    srcs = [
        "curves.cc",
        "internal/find_runs.cc",
        "internal/parse.cc",
        "internal/record_scanner.cc",
        "internal/resumptions.cc",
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
        "internal/resumptions.h",
        "internal/run_reader.h",
        "reader.h",
        "value.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/tensorboard/records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

# What both share.
penstock_cc_library(
    name = "events",
    srcs = [
        "distribution.cc",
        "internal/events.cc",
        "internal/wire.cc",
    ],
    hdrs = [
        "content.h",
        "distribution.h",
        "hyperparameter.h",
        "internal/events.h",
        "internal/short_scalar.h",
        "internal/wire.h",
        "predictions.h",
    ],
    deps = ["//runtime/tensorboard/records"],
)

penstock_cc_test(
    name = "writer_test",
    srcs = ["writer_test.cc"],
    deps = [
        ":events",
        ":writer",
        "//runtime/tensorboard/records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "reader_test",
    srcs = ["reader_test.cc"],
    deps = [
        ":reader",
        "//runtime/tensorboard/records",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

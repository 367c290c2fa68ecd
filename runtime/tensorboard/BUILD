load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "writer",
    srcs = ["writer.cc"],
    hdrs = ["writer.h"],
    precompiled = False,
    visibility = ["//visibility:public"],
    deps = [
        ":format",
        ":sink",
        "@abseil-cpp//absl/status",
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
        "hyperparameter.h",
        "internal/events.h",
        "internal/record.h",
        "internal/wire.h",
    ],
    precompiled = False,
    deps = ["@crc32c"],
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

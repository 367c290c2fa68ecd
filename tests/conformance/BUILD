load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

# Programs that the tests of this folder start. tools/conformance runs the tests.

penstock_cc_binary(
    name = "log_events",
    testonly = True,
    srcs = ["log_events.cc"],
    deps = [
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "log_live",
    testonly = True,
    srcs = ["log_live.cc"],
    deps = [
        "//runtime/tensorboard/live",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "add_as_step",
    testonly = True,
    srcs = ["add_as_step.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//compiler",
        "//compiler/spec",
        "//sdk",
    ],
)

penstock_cc_binary(
    name = "python_steps",
    testonly = True,
    srcs = ["python_steps.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//compiler",
        "//compiler/spec",
        "//sdk",
    ],
)

penstock_cc_binary(
    name = "dump_events",
    testonly = True,
    srcs = ["dump_events.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/tensorboard:reader",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_binary(
    name = "log_classification",
    testonly = True,
    srcs = ["log_classification.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/component:viewers",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_binary(
    name = "save_calendar",
    testonly = True,
    srcs = ["save_calendar.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_binary(
    name = "save_copier",
    testonly = True,
    srcs = ["save_copier.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
        "//sdk/base",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "kubernetes_pipelines",
    testonly = True,
    srcs = ["kubernetes_pipelines.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//compiler",
        "//compiler/spec",
        "//sdk",
        "//sdk:kubernetes",
    ],
)

penstock_cc_binary(
    name = "call_client",
    testonly = True,
    srcs = ["call_client.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/client",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_binary(
    name = "fit_for_trees",
    testonly = True,
    srcs = ["fit_for_trees.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
        "@abseil-cpp//absl/status",
    ],
)

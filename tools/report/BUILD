load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "report",
    srcs = [
        "artifacts_section.cc",
        "chart.cc",
        "classification.cc",
        "curves.cc",
        "documents.cc",
        "graph_section.cc",
        "html.cc",
        "layout.cc",
        "markdown.cc",
        "metrics_section.cc",
        "page.cc",
        "report.cc",
        "results_section.cc",
        "tasks_section.cc",
        "timeline_section.cc",
        "viewers.cc",
    ],
    hdrs = [
        "chart.h",
        "classification.h",
        "curves.h",
        "documents.h",
        "html.h",
        "layout.h",
        "markdown.h",
        "page.h",
        "report.h",
        "sections.h",
        "style.h",
        "viewers.h",
    ],
    # Every pipeline program's first build waits for this.
    copts = UNOPTIMIZED,
    deps = [
        "//compiler/diagnostics:files",
        "//runtime/component:ui_metadata",
        "//runtime/runner:records",
        "//runtime/runner:store",
        "//runtime/tensorboard:reader",
        "//tools/graph",
        "//tools/run:display",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
        "@re2",
    ],
)

penstock_cc_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    copts = UNOPTIMIZED,
    deps = [
        ":report",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:reader",
        "//compiler/ir:verifier",
        "//runtime/runner:store",
        "@abseil-cpp//absl/status:statusor",
        "@protobuf",
    ],
)

penstock_cc_test(
    name = "report_test",
    srcs = ["report_test.cc"],
    deps = [
        ":report",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "results_test",
    srcs = ["results_test.cc"],
    deps = [
        ":report",
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/strings",
    ],
)

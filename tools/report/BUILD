# The HTML report of a run.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "report",
    srcs = [
        "artifacts_section.cc",
        "chart.cc",
        "classification.cc",
        "comparison_page.cc",
        "curves.cc",
        "documents.cc",
        "graph_section.cc",
        "layout.cc",
        "load.cc",
        "markdown.cc",
        "metrics_section.cc",
        "page.cc",
        "report.cc",
        "results_section.cc",
        "scores.cc",
        "tasks_section.cc",
        "timeline_section.cc",
        "trials_section.cc",
        "viewers.cc",
    ],
    hdrs = [
        "chart.h",
        "classification.h",
        "comparison_page.h",
        "curves.h",
        "documents.h",
        "layout.h",
        "load.h",
        "markdown.h",
        "page.h",
        "report.h",
        "scores.h",
        "sections.h",
        "style.h",
        "viewers.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir:boards",
        "//compiler/ir/verify",
        "//runtime/component/contract:ui_metadata",
        "//runtime/tensorboard:reader",
        "//runtime/tensorboard/live:run_folder",
        "//sdk/base",
        "//sdk/base:task_files",
        "//tools/cli/terminal",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@cmark-gfm",
        "@protobuf",
        "@re2",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store",
        "//sdk/base:html",
        "//tools/history",
        "//tools/report/drawing",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "report_test",
    srcs = ["report_test.cc"],
    deps = [
        ":report",
        "//sdk/base:html",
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

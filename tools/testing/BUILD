load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_testonly = True)

penstock_cc_library(
    name = "testing",
    srcs = [
        "internal/stub_call.cc",
        "internal/stubbed_run.cc",
        "pipeline_tester.cc",
    ],
    hdrs = [
        "internal/convert.h",
        "internal/stub_call.h",
        "internal/stubbed_run.h",
        "pipeline_tester.h",
        "stub_artifact_list.h",
    ],
    copts = UNOPTIMIZED,
    visibility = ["//visibility:public"],
    deps = [
        "//compiler",
        "//compiler:outline",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:values",
        "//runtime/component",
        "//runtime/runner:engine",
        "//runtime/runner:records",
        "//sdk",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@googletest//:gtest",
        "@nlohmann_json//:json",
    ],
)

penstock_component(
    name = "count",
    spec = "testdata/count.yaml",
)

penstock_component(
    name = "shards",
    spec = "testdata/shards.yaml",
)

penstock_component(
    name = "tidy",
    spec = "testdata/tidy.yaml",
)

penstock_component(
    name = "twice",
    spec = "testdata/twice.yaml",
)

penstock_cc_test(
    name = "pipeline_tester_test",
    srcs = ["pipeline_tester_test.cc"],
    deps = [
        ":count",
        ":shards",
        ":testing",
        ":tidy",
        ":twice",
        "//codegen/testdata:awkward",
        "//codegen/testdata:child",
        "//codegen/testdata:graph",
        "//compiler/diagnostics:files",
        "//sdk:kubernetes",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_testonly = True)

penstock_cc_library(
    name = "testing",
    srcs = [
        "internal/stubbed_run.cc",
        "pipeline_tester.cc",
        "stub_call.cc",
    ],
    hdrs = [
        "internal/convert.h",
        "internal/stubbed_run.h",
        "pipeline_tester.h",
        "stub_artifact_list.h",
        "stub_call.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:boards",
        "//runtime/component/checked_json:locate",
        "//runtime/component/checked_json:missing_part",
        "//runtime/runner/driver",
        "//runtime/runner/launching",
        "//runtime/runner/workflow",
        "//sdk/base",
        "//sdk/graph:definition",
        "//sdk/graph:equality",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//compiler",
        "//compiler:outline",
        "//compiler/diagnostics",
        "//runtime/component",
        "//runtime/component/checked_json",
        "//runtime/component/contract",
        "//runtime/runner:records",
        "//sdk",
        "@abseil-cpp//absl/status",
        "@googletest//:gtest",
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
        "//sdk:kubernetes",
        "//sdk/base",
    ],
)

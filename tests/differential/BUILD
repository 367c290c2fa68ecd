load("//codegen:defs.bzl", "penstock_types")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "programs",
    testonly = True,
    srcs = [
        "evaluate.cc",
        "generate.cc",
        "program.cc",
    ],
    hdrs = [
        "evaluate.h",
        "generate.h",
        "program.h",
    ],
    copts = UNOPTIMIZED,
    deps = ["@nlohmann_json//:json"],
)

penstock_types(
    name = "trial",
    testonly = True,
    spec = "trial.yaml",
)

penstock_cc_library(
    name = "harness",
    testonly = True,
    srcs = [
        "build.cc",
        "compare.cc",
        "on_cluster.cc",
    ],
    hdrs = [
        "build.h",
        "compare.h",
        "on_cluster.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        ":trial",
        "//compiler/ir",
        "//compiler/ir:connectors",
        "//tests/differential/model",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        ":programs",
        "//compiler",
        "//compiler/diagnostics",
        "//compiler/spec",
        "//runtime/runner",
        "//sdk",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_binary(
    name = "differential",
    testonly = True,
    srcs = ["main.cc"],
    copts = UNOPTIMIZED,
    deps = [
        ":harness",
        ":programs",
        "@cli11",
    ],
)

penstock_cc_test(
    name = "differential_test",
    srcs = ["differential_test.cc"],
    deps = [
        ":harness",
        ":programs",
    ],
)

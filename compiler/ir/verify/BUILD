# Checks IR, whoever wrote it.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_ir"])

penstock_cc_library(
    name = "verify",
    srcs = [
        "cycles.cc",
        "features.cc",
        "reporter.cc",
        "verification.cc",
        "verifier.cc",
        "verify_dag.cc",
        "verify_encoding.cc",
        "verify_executors.cc",
        "verify_platform.cc",
    ],
    hdrs = [
        "cycles.h",
        "features.h",
        "reporter.h",
        "verification.h",
        "verifier.h",
    ],
    implementation_deps = [
        "//compiler/ir/cel",
        "//compiler/ir/proto",
        "//compiler/ir/yaml",
        "//sdk/base",
        "@nlohmann_json//:json",
        "@protobuf",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir:kfp_version",
        "//compiler/ir:text",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/container:inlined_vector",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "verifier_test",
    srcs = ["verifier_test.cc"],
    deps = [
        ":verify",
        "//compiler/ir",
        "@abseil-cpp//absl/strings",
    ],
)

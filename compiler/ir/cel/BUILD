# Parses and evaluates the expressions of conditions and selectors.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_ir"])

penstock_cc_library(
    name = "cel",
    srcs = [
        "evaluator.cc",
        "expression.cc",
        "parser.cc",
    ],
    hdrs = [
        "expression.h",
        "syntax.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir/yaml",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "expression_test",
    srcs = ["expression_test.cc"],
    deps = [
        ":cel",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

# A pipeline's inputs on the command line, for `run` and `submit`.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "inputs",
    srcs = [
        "fields.cc",
        "input_flags.cc",
        "input_help.cc",
        "params_file.cc",
        "pipeline_inputs.cc",
    ],
    hdrs = [
        "fields.h",
        "input_flags.h",
        "input_help.h",
        "params_file.h",
        "pipeline_inputs.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir",
        "//compiler/ir:input_types",
        "//compiler/ir/yaml",
        "//runtime/runner/workflow",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    deps = [
        "//compiler/diagnostics",
        "//sdk",
        "//tools/cli:pipeline_source",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

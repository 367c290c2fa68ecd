load("//codegen:defs.bzl", "penstock_image", "penstock_pipeline")
load("//components/analysis:defs.bzl", "penstock_analysis")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_binary")

package(default_testonly = True)

penstock_analysis(
    name = "statistics",
    srcs = ["statistics.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    max_phases = 3,
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_pipeline(
    name = "fit_and_apply",
    srcs = ["fit_and_apply.cc"],
    copts = WARNINGS,
    deps = [":statistics"],
)

penstock_pipeline(
    name = "fit_in_shards",
    srcs = ["fit_in_shards.cc"],
    copts = WARNINGS,
    deps = [":statistics_sharded"],
)

penstock_analysis(
    name = "every_column",
    srcs = ["every_column.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    deps = ["@abseil-cpp//absl/status"],
)

penstock_pipeline(
    name = "fit_and_check",
    srcs = ["fit_and_check.cc"],
    copts = WARNINGS,
    deps = [
        ":every_column",
        "//components/analysis:validate",
    ],
)

penstock_image(
    name = "image",
    pipeline = ":fit_in_shards",
    repository = "registry.example/fit",
)

penstock_cc_binary(
    name = "serve",
    srcs = ["serve.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis:row",
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

penstock_analysis(
    name = "encoders",
    srcs = ["encoders.cc"],
    copts = WARNINGS + UNOPTIMIZED,
)

penstock_pipeline(
    name = "encode",
    srcs = ["encode.cc"],
    copts = WARNINGS,
    deps = [":encoders_sharded"],
)

penstock_analysis(
    name = "own_function",
    srcs = ["own_function.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    row_functions = True,
)

penstock_pipeline(
    name = "apply_own_function",
    srcs = ["apply_own_function.cc"],
    copts = WARNINGS,
    deps = [
        ":own_function",
        ":own_function_sharded",
    ],
)

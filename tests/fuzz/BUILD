load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

penstock_cc_binary(
    name = "fuzz",
    testonly = True,
    srcs = [
        "binary_targets.cc",
        "main.cc",
        "parquet_target.cc",
        "targets.h",
        "text_targets.cc",
    ],
    copts = UNOPTIMIZED,
    data = glob(["testdata/*"]) + ["//tests/formats:fitted_transform"],
    deps = [
        "//codegen:generate",
        "//compiler",
        "//compiler/diagnostics",
        "//compiler/ir",
        "//compiler/ir:text",
        "//compiler/ir/cel",
        "//compiler/ir/verify",
        "//compiler/spec",
        "//runtime/analysis:io",
        "//runtime/analysis:read_frame",
        "//runtime/analysis:row",
        "//runtime/analysis/graph",
        "//runtime/runner/workflow",
        "//runtime/tensorboard:reader",
        "//runtime/tensorboard:writer",
        "//runtime/tensorboard/records",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@arrow",
        "@arrow//:parquet",
        "@libfuzzer",
        "@nlohmann_json//:json",
    ],
)

# Short, seeded and without coverage. tests/README.md has the command for long runs.
sh_test(
    name = "fuzz_test",
    size = "medium",
    srcs = ["each_target.sh"],
    args = [
        "$(rootpath :fuzz)",
        "-seed=1",
        "-runs=2000",
        # Arrow allocates the size that a damaged Parquet page claims, up to 2 GiB.
        "-rss_limit_mb=8192",
    ],
    data = [":fuzz"],
)

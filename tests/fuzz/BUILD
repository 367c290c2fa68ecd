load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

penstock_cc_binary(
    name = "fuzz",
    testonly = True,
    srcs = [
        "binary_targets.cc",
        "main.cc",
        "targets.h",
        "text_targets.cc",
    ],
    copts = UNOPTIMIZED,
    data = glob(["testdata/*"]) + ["//tests/formats:fitted_transform"],
    linkopts = ["-Wl,--wrap=__sanitizer_cov_trace_pc"],
    deps = [
        "//codegen:generate",
        "//compiler",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/ir:expression",
        "//compiler/ir:placeholder",
        "//compiler/ir:reader",
        "//compiler/ir:verifier",
        "//compiler/ir:writer",
        "//compiler/spec",
        "//runtime/analysis:row",
        "//runtime/runner:plan",
        "//runtime/tensorboard:reader",
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/strings",
        "@libfuzzer",
        "@nlohmann_json//:json",
    ],
)

# Short, seeded and without coverage. docs/contributing.md has the command for long runs.
sh_test(
    name = "fuzz_test",
    size = "medium",
    srcs = ["each_target.sh"],
    args = [
        "$(rootpath :fuzz)",
        "-seed=1",
        "-runs=2000",
    ],
    data = [":fuzz"],
)

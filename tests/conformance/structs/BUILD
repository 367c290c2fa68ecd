load("//codegen:defs.bzl", "penstock_pipeline")
load("//third_party:cc.bzl", "WARNINGS")

penstock_pipeline(
    name = "structs",
    testonly = True,
    srcs = ["structs.cc"],
    copts = WARNINGS,
    deps = [
        "//compiler/diagnostics",
        "//compiler/spec",
        "//tests/integration/structs:train",
    ],
)

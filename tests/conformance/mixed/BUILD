load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS")

penstock_component(
    name = "shout",
    testonly = True,
    srcs = ["shout.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    spec = "shout.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_pipeline(
    name = "mixed",
    testonly = True,
    srcs = ["mixed.cc"],
    copts = WARNINGS,
    deps = [
        ":shout",
        "//compiler/diagnostics",
        "//compiler/spec",
    ],
)

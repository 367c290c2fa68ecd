load("//codegen:defs.bzl", "penstock_pipeline")
load("//components/analysis:defs.bzl", "penstock_analysis")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_analysis(
    name = "trips",
    srcs = ["trips.cc"],
    copts = WARNINGS,
)

penstock_pipeline(
    name = "sharded_analysis",
    srcs = ["sharded_analysis.cc"],
    copts = WARNINGS,
    deps = [":trips_sharded"],
)

penstock_cc_test(
    name = "sharded_analysis_test",
    srcs = ["sharded_analysis_test.cc"],
    data = [":sharded_analysis"],
    deps = [
        "//runtime/analysis:row",
        "//tests/integration/program",
    ],
)

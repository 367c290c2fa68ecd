load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "diagnostics",
    srcs = ["diagnostics.cc"],
    hdrs = ["diagnostics.h"],
    implementation_deps = ["@abseil-cpp//absl/strings"],
    visibility = ["//visibility:public"],
    deps = ["//sdk/base"],
)

penstock_cc_test(
    name = "diagnostics_test",
    srcs = ["diagnostics_test.cc"],
    deps = [":diagnostics"],
)

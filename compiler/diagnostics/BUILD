load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:above_ir"])

penstock_cc_library(
    name = "diagnostics",
    srcs = ["diagnostics.cc"],
    hdrs = ["diagnostics.h"],
    visibility = ["//visibility:public"],
    deps = ["@abseil-cpp//absl/strings"],
)

penstock_cc_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    precompiled = False,
    deps = [
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    deps = ["@abseil-cpp//absl/status"],
)

penstock_cc_test(
    name = "diagnostics_test",
    srcs = ["diagnostics_test.cc"],
    deps = [
        ":diagnostics",
        ":files",
    ],
)

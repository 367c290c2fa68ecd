load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "check",
    srcs = ["check_verb.cc"],
    hdrs = ["check_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler",
        "//tools/cli:file_source",
    ],
    deps = ["//tools/cli:verb"],
)

penstock_cc_test(
    name = "check_verb_test",
    srcs = ["check_verb_test.cc"],
    deps = [
        ":check",
        "//tools/cli:file_source",
        "//tools/cli/verbs/compile",
    ],
)

# Local runs of real processes: what is reused, and what is kept safe.

load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_library", "penstock_cc_test")

package(default_testonly = True)

# The programs below stand for users' own, so they are never instrumented.
PLAIN = ["-fno-sanitize=all"]

NO_RUNTIME = ["-fno-sanitize-link-runtime"]

[cc_binary(
    name = "libanswer%d.so" % answer,
    srcs = ["answer.cc"],
    copts = WARNINGS + PLAIN,
    linkopts = NO_RUNTIME,
    linkshared = True,
    local_defines = ["ANSWER=%d" % answer],
) for answer in [
    1,
    2,
]]

cc_binary(
    name = "probe",
    srcs = ["probe.cc"],
    copts = WARNINGS + PLAIN,
    linkopts = NO_RUNTIME,
)

cc_binary(
    name = "static_cat",
    srcs = ["static_cat.cc"],
    copts = WARNINGS + PLAIN,
    linkopts = NO_RUNTIME + [
        "-static",
        "-no-pie",
    ],
)

penstock_cc_library(
    name = "project",
    srcs = ["project.cc"],
    hdrs = ["project.h"],
    copts = UNOPTIMIZED,
    data = [
        ":libanswer1.so",
        ":libanswer2.so",
        ":probe",
        ":static_cat",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//sdk/base",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest",
    ],
    visibility = ["//tests/integration:__subpackages__"],
    deps = [
        "//runtime/runner",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "local_test",
    srcs = [
        "cache_test.cc",
        "processes_test.cc",
    ],
    data = ["//tools:penstock"],
    deps = [
        ":project",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "edits_test",
    srcs = ["edits_test.cc"],
    deps = [
        ":project",
        "@abseil-cpp//absl/strings",
    ],
)

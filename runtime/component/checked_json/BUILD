# Makes a missing key or index of a nlohmann::json an error, in bodies and in their tests.

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = [
    "//codegen:__pkg__",
    "//runtime/component:__subpackages__",
    "//tools/testing:__pkg__",
])

# What depends on this finds its "nlohmann/json.hpp" before the library's own.
cc_library(
    name = "checked_json",
    hdrs = ["include/nlohmann/json.hpp"],
    features = ["-parse_headers"],
    strip_include_prefix = "include",
    deps = [
        ":missing_part",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "missing_part",
    hdrs = ["missing_part.h"],
)

penstock_cc_library(
    name = "locate",
    srcs = ["locate.cc"],
    hdrs = ["locate.h"],
    deps = [
        ":missing_part",
        "@nlohmann_json//:json",
    ],
)

# This stands for a user's library that uses nlohmann::json and knows nothing of Penstock.
cc_library(
    name = "unchecked",
    testonly = True,
    srcs = ["testdata/unchecked.cc"],
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    visibility = ["//visibility:private"],
    deps = ["@nlohmann_json//:json"],
    alwayslink = True,
)

penstock_cc_test(
    name = "checked_json_test",
    srcs = ["checked_json_test.cc"],
    deps = [
        ":checked_json",
        ":locate",
        ":missing_part",
        ":unchecked",
        "@nlohmann_json//:json",
    ],
)

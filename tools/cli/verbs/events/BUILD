load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//tools:__subpackages__"])

penstock_cc_library(
    name = "events",
    srcs = [
        "events_verb.cc",
        "print.cc",
        "trials.cc",
    ],
    hdrs = [
        "events_verb.h",
        "print.h",
        "trials.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:printable",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
    deps = [
        "//runtime/tensorboard:reader",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
    ],
)

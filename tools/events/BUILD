load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "events",
    srcs = [
        "events_verb.cc",
        "print.cc",
    ],
    hdrs = [
        "events_verb.h",
        "print.h",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//runtime/tensorboard:reader",
        "//tools/cli:verb",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "runs",
    srcs = [
        "commands.cc",
        "runs_verb.cc",
    ],
    hdrs = [
        "commands.h",
        "runs_verb.h",
    ],
    # Every pipeline program's first build waits for this.
    copts = UNOPTIMIZED,
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//runtime/runner:store",
        "//tools/cli:verb",
        "//tools/report",
        "//tools/report:load",
        "//tools/run:display",
        "//tools/run:table",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

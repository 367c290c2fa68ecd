# A model of Kubeflow's backend, for tests that cannot have the real one.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "model",
    testonly = True,
    srcs = [
        "cluster.cc",
        "driver.cc",
        "launcher.cc",
        "store.cc",
    ],
    hdrs = [
        "cluster.h",
        "driver.h",
        "launcher.h",
        "store.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/ir:connectors",
        "//compiler/ir/cel",
        "//sdk/base",
        "//sdk/base:subprocess",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    visibility = [
        "//compiler/passes:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//compiler/ir",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

# The job itself, in plain C++ that knows nothing of pipelines.
package(default_visibility = ["//examples/quickstart:__subpackages__"])

penstock_cc_library(
    name = "ml",
    srcs = [
        "softmax.cc",
        "storage.cc",
        "table.cc",
    ],
    hdrs = [
        "softmax.h",
        "storage.h",
        "table.h",
    ],
    deps = [
        "@abseil-cpp//absl/status",
        "@nlohmann_json//:json",
    ],
)

# Apart from the rest, so that only one step loads Arrow.
penstock_cc_library(
    name = "csv",
    srcs = [
        "csv.cc",
        "features.cc",
    ],
    hdrs = [
        "csv.h",
        "features.h",
    ],
    deps = [
        ":ml",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@arrow",
    ],
)

penstock_cc_test(
    name = "ml_test",
    srcs = ["ml_test.cc"],
    deps = [
        ":csv",
        ":ml",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

# What every layer needs. It knows nothing of pipelines.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//:__subpackages__"])

penstock_cc_library(
    name = "base",
    srcs = ["files.cc"],
    hdrs = [
        "files.h",
        "json_depth.h",
        "runfiles.h",
        "status.h",
        "version.h",
    ],
    implementation_deps = ["@abseil-cpp//absl/cleanup"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "subprocess",
    srcs = ["subprocess.cc"],
    hdrs = ["subprocess.h"],
    implementation_deps = [
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
    ],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

penstock_cc_library(
    name = "threads",
    srcs = ["threads.cc"],
    hdrs = ["threads.h"],
    deps = ["@abseil-cpp//absl/functional:function_ref"],
)

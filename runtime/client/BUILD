# Kubeflow's REST API.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "client",
    srcs = [
        "client.cc",
        "internal/answers.cc",
        "internal/api.cc",
        "internal/credentials.cc",
        "internal/http.cc",
        "internal/pipeline_file.cc",
        "internal/requests.cc",
        "internal/schedule_macros.cc",
        "pod_credentials.cc",
    ],
    hdrs = [
        "client.h",
        "internal/answers.h",
        "internal/api.h",
        "internal/credentials.h",
        "internal/http.h",
        "internal/pipeline_file.h",
        "internal/requests.h",
        "internal/schedule_macros.h",
    ],
    # Its time goes into waiting for the server.
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/ir",
        "//sdk/base",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@curl",
        "@protobuf",
        "@re2",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "scripted_server",
    testonly = True,
    srcs = ["scripted_server.cc"],
    hdrs = ["scripted_server.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    visibility = ["//runtime:__subpackages__"],
)

penstock_cc_test(
    name = "client_test",
    srcs = ["client_test.cc"],
    deps = [
        ":client",
        ":scripted_server",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

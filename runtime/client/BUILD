load("//third_party:cc.bzl", "penstock_cc_library")

penstock_cc_library(
    name = "client",
    srcs = [
        "client.cc",
        "internal/answers.cc",
        "internal/api.cc",
        "internal/http.cc",
        "internal/requests.cc",
        "internal/token.cc",
    ],
    hdrs = [
        "client.h",
        "internal/answers.h",
        "internal/api.h",
        "internal/http.h",
        "internal/requests.h",
        "internal/token.h",
    ],
    implementation_deps = [
        ":pipeline_file",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/strings",
        "@curl",
        "@nlohmann_json//:json",
        "@re2",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "pipeline_file",
    srcs = ["internal/pipeline_file.cc"],
    hdrs = ["internal/pipeline_file.h"],
    implementation_deps = [
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:document",
        "//compiler/ir:reader",
        "//compiler/ir:writer",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@protobuf",
    ],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

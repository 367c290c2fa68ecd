load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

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

penstock_cc_library(
    name = "scripted_server",
    testonly = True,
    srcs = ["internal/scripted_server.cc"],
    hdrs = ["internal/scripted_server.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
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

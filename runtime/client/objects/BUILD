# A client of the object stores that Kubeflow uses.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "objects",
    srcs = [
        "aws_login.cc",
        "download.cc",
        "google_login.cc",
        "object_store.cc",
        "session.cc",
    ],
    hdrs = [
        "aws_login.h",
        "download.h",
        "google_login.h",
        "object_store.h",
        "session.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:output_file",
        "//sdk/base:sha256",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@openssl//:crypto",
        "@re2",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        "//runtime/client/transport",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_test(
    name = "object_store_test",
    srcs = ["object_store_test.cc"],
    deps = [
        ":objects",
        "//runtime/client:scripted_server",
        "//sdk/base",
        "//sdk/base:sha256",
    ],
)

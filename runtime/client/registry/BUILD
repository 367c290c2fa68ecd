# A client of image registries.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "registry",
    srcs = [
        "logins.cc",
        "reference.cc",
        "registry.cc",
    ],
    hdrs = [
        "logins.h",
        "reference.h",
        "registry.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:sha256",
        "//sdk/base:subprocess",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
        "@re2",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        "//runtime/client/transport",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_test(
    name = "registry_test",
    srcs = ["registry_test.cc"],
    deps = [
        ":registry",
        "//runtime/client:scripted_server",
        "//sdk/base",
        "//sdk/base:sha256",
        "@abseil-cpp//absl/strings",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "penstock_cc_test")

penstock_component(
    name = "probe",
    testonly = True,
    srcs = ["probe.cc"],
    spec = "probe.yaml",
    visibility = ["//tools/image:__pkg__"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_component(
    name = "matcher",
    testonly = True,
    srcs = ["matcher.cc"],
    spec = "probe.yaml",
    deps = [
        "@abseil-cpp//absl/status",
        "@re2",
    ],
)

penstock_cc_test(
    name = "startup_test",
    srcs = ["startup_test.cc"],
    data = [
        ":matcher_program",
        ":probe_program",
    ],
    deps = [
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

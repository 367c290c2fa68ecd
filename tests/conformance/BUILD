load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

# Programs that the tests of this folder start. tools/conformance runs the tests.

penstock_cc_binary(
    name = "log_scalars",
    testonly = True,
    srcs = ["log_scalars.cc"],
    deps = [
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "add_as_step",
    testonly = True,
    srcs = ["add_as_step.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//compiler",
        "//compiler/spec",
        "//sdk",
    ],
)

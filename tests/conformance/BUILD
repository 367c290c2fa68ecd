load("//third_party:cc.bzl", "penstock_cc_binary")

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

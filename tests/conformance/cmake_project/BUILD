load("//codegen:defs.bzl", "penstock_pipeline")
load("//codegen/python:defs.bzl", "penstock_python_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_binary")

# CMakeLists.txt is what is tested. These bring its sources under the lint and the warnings.
penstock_cc_binary(
    name = "fit",
    srcs = ["fit.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis",
        "//runtime/analysis:io",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "service",
    srcs = ["service.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//runtime/analysis:row",
        "//runtime/tensorboard:writer",
        "@abseil-cpp//absl/status",
    ],
)

penstock_cc_binary(
    name = "missing_key",
    srcs = ["missing_key.cc"],
    copts = UNOPTIMIZED,
    deps = [
        "//codegen:body_deps",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_binary(
    name = "asserts",
    srcs = ["asserts.cc"],
    copts = UNOPTIMIZED,
    deps = ["@abseil-cpp//absl/status"],
)

# test_cmake.py builds these with Bazel too. They need a Python that has kfp.
penstock_python_component(
    name = "add",
    src = "steps.py",
    modules = ["settings.py"],
    on_host = True,
    tags = ["manual"],
)

penstock_pipeline(
    name = "sum",
    srcs = ["sum.cc"],
    tags = ["manual"],
    deps = [":add"],
)

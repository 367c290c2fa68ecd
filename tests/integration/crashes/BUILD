load("//codegen:defs.bzl", "penstock_component", "penstock_image")
load("//third_party:cc.bzl", "penstock_cc_test")

penstock_component(
    name = "crasher",
    testonly = True,
    srcs = ["crasher.cc"],
    linkstatic = True,
    spec = "crasher.yaml",
)

# The flag makes it an ordinary program, with the shared libstdc++.
penstock_component(
    name = "shared",
    testonly = True,
    srcs = ["crasher.cc"],
    linkopts = ["-lstdc++"],
    linkstatic = True,
    spec = "crasher.yaml",
    deps = [":crasher"],
)

# For tests/conformance/test_crashes.py.
penstock_image(
    name = "image",
    testonly = True,
    components = [":crasher"],
    repository = "registry.example/crasher",
)

penstock_cc_test(
    name = "crashes_test",
    srcs = ["crashes_test.cc"],
    data = [
        ":crasher_program",
        ":shared_program",
    ],
    deps = [
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "WARNINGS")

package(
    default_testonly = True,
    default_visibility = [
        "//codegen:__pkg__",
        "//tools/testing:__pkg__",
    ],
)

filegroup(
    name = "goldens",
    srcs = glob([
        "*.golden",
        "*.yaml",
    ]),
)

penstock_component(
    name = "awkward",
    srcs = ["awkward.cc"],
    copts = WARNINGS + [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    namespace = "acme::steps",
    spec = "awkward.yaml",
)

penstock_component(
    name = "child",
    spec = "child.yaml",
)

penstock_component(
    name = "graph",
    children = {
        "echo": "child.yaml",
        "https://example.com/echo.yaml": ":child.yaml",
    },
    on_host = True,
    spec = "graph.yaml",
    types = {"who": "String"},
)

penstock_component(
    name = "compiled",
    spec = "compiled.yaml",
)

penstock_component(
    name = "lone",
    spec = "lone.yaml",
)

penstock_component(
    name = "nested",
    spec = "nested.yaml",
)

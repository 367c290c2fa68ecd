load("//codegen:defs.bzl", "penstock_component")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_test")

package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

TYPES = ["//tests/integration/structs/types:ml"]

penstock_component(
    name = "train",
    srcs = ["train.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    imports = TYPES,
    spec = "train.yaml",
    deps = ["//tests/integration/structs/types:ml_body"],
)

penstock_component(
    name = "pick",
    imports = TYPES,
    spec = "pick.yaml",
)

penstock_component(
    name = "parse",
    imports = TYPES,
    on_host = True,
    spec = "parse.yaml",
)

penstock_component(
    name = "show",
    on_host = True,
    spec = "show.yaml",
)

penstock_cc_test(
    name = "structs_test",
    srcs = [
        "runs_test.cc",
        "stubs_test.cc",
    ],
    deps = [
        ":parse",
        ":pick",
        ":show",
        ":train",
        ":train_body",
        "//compiler",
        "//compiler:test_components",
        "//runtime/runner",
        "//sdk/base",
        "//tests/differential/model",
        "//tests/integration/structs/types:ml",
        "//tools/testing",
    ],
)

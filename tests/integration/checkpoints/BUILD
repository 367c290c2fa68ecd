load("//codegen:defs.bzl", "penstock_component", "penstock_image", "penstock_pipeline")
load("//third_party:cc.bzl", "penstock_cc_test")

package(default_testonly = True)

penstock_component(
    name = "count_epochs",
    srcs = ["count_epochs.cc"],
    spec = "count_epochs.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_component(
    name = "count_in_shell",
    on_host = True,
    spec = "count_in_shell.yaml",
)

penstock_pipeline(
    name = "interrupted",
    srcs = ["interrupted.cc"],
    deps = [
        ":count_epochs",
        ":count_in_shell",
    ],
)

penstock_image(
    name = "image",
    pipeline = ":interrupted",
    repository = "registry.example/interrupted",
)

penstock_cc_test(
    name = "checkpoints_test",
    srcs = ["checkpoints_test.cc"],
    deps = [
        ":count_epochs",
        ":count_epochs_body",
        ":count_in_shell",
        "//compiler",
        "//compiler/ir",
        "//compiler/ir:checkpoints",
        "//compiler/ir:text",
        "//compiler/spec",
        "//runtime/component:checkpoint",
        "//runtime/runner",
        "//runtime/runner:store",
        "//sdk",
        "//tests/integration/local:project",
        "//tests/integration/program",
        "//tools/testing",
        "@abseil-cpp//absl/strings",
    ],
)

load("//codegen:defs.bzl", "penstock_image", "penstock_pipeline")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_pipeline(
    name = "quickstart",
    srcs = ["quickstart.cc"],
    copts = WARNINGS,
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//components/tensorboard:board",
        "//examples/quickstart/steps:features",
        "//examples/quickstart/steps:make_sample",
        "//examples/quickstart/steps:notify",
        "//examples/quickstart/steps:pick_best",
        "//examples/quickstart/steps:publish",
        "//examples/quickstart/steps:reject",
        "//examples/quickstart/steps:split_csv",
        "//examples/quickstart/steps:train_model",
    ],
)

# For a cluster. Name a repository that you can push to.
penstock_image(
    name = "image",
    pipeline = ":quickstart",
    repository = "registry.example/penstock/quickstart",
)

penstock_cc_test(
    name = "quickstart_test",
    srcs = ["quickstart_test.cc"],
    data = [
        ":quickstart",
        "//examples/quickstart/steps:features_plan",
    ],
    deps = ["//tests/integration/program"],
)

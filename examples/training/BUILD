load("//codegen:defs.bzl", "penstock_component", "penstock_image", "penstock_pipeline", "penstock_types")
load("//third_party:cc.bzl", "WARNINGS", "penstock_cc_test")

penstock_types(
    name = "trial",
    spec = "trial.yaml",
)

penstock_component(
    name = "train",
    srcs = ["train.cc"],
    copts = WARNINGS,
    imports = [":trial"],
    spec = "train.yaml",
    deps = [
        "//runtime/component:checkpoint",
        "//runtime/tensorboard/live",
        "@abseil-cpp//absl/status",
    ],
)

penstock_component(
    name = "pick_best",
    srcs = ["pick_best.cc"],
    copts = WARNINGS,
    imports = [":trial"],
    spec = "pick_best.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_pipeline(
    name = "training",
    srcs = ["training.cc"],
    copts = WARNINGS,
    deps = [
        ":pick_best",
        ":train",
        "//components/tensorboard:board",
    ],
)

# For a cluster. Name a repository that you can push to.
penstock_image(
    name = "image",
    pipeline = ":training",
    repository = "registry.example/penstock/training",
)

penstock_cc_test(
    name = "training_test",
    srcs = ["training_test.cc"],
    data = [":training"],
    deps = [
        "//tests/integration/program",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

load("//codegen:defs.bzl", "penstock_component")
load("//components/analysis:defs.bzl", "penstock_analysis")
load("//third_party:cc.bzl", "WARNINGS")

package(default_visibility = ["//examples/quickstart:__pkg__"])

penstock_component(
    name = "make_sample",
    srcs = ["make_sample.cc"],
    copts = WARNINGS,
    spec = "make_sample.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_component(
    name = "split_csv",
    srcs = ["split_csv.cc"],
    copts = WARNINGS,
    spec = "split_csv.yaml",
    deps = [
        "//examples/quickstart/ml:parquet",
        "//examples/quickstart/ml:split",
        "@abseil-cpp//absl/status",
    ],
)

penstock_analysis(
    name = "features",
    srcs = ["features.cc"],
    copts = WARNINGS,
    deps = ["@abseil-cpp//absl/status"],
)

penstock_component(
    name = "train_model",
    srcs = ["train_model.cc"],
    copts = WARNINGS,
    spec = "train_model.yaml",
    deps = [
        "//examples/quickstart/ml",
        "//runtime/tensorboard/live",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_component(
    name = "pick_best",
    srcs = ["pick_best.cc"],
    copts = WARNINGS,
    spec = "pick_best.yaml",
    deps = [
        "//examples/quickstart/ml",
        "//runtime/component:viewers",
        "@abseil-cpp//absl/status",
    ],
)

penstock_component(
    name = "notify",
    srcs = ["notify.cc"],
    copts = WARNINGS,
    spec = "notify.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

# These two are containers whose commands any POSIX system has, so a local run needs no image.
penstock_component(
    name = "publish",
    on_host = True,
    spec = "publish.yaml",
)

penstock_component(
    name = "reject",
    on_host = True,
    spec = "reject.yaml",
)

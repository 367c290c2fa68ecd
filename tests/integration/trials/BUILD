load("//codegen:defs.bzl", "penstock_component", "penstock_image", "penstock_pipeline")
load("//third_party:cc.bzl", "penstock_cc_test")

package(default_testonly = True)

penstock_component(
    name = "fit",
    srcs = ["fit.cc"],
    spec = "fit.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_component(
    name = "grade",
    on_host = True,
    spec = "grade.yaml",
)

penstock_pipeline(
    name = "sweep",
    srcs = ["sweep.cc"],
    deps = [
        ":fit",
        ":grade",
    ],
)

penstock_image(
    name = "image",
    pipeline = ":sweep",
    repository = "registry.example/trials",
)

penstock_cc_test(
    name = "trials_test",
    srcs = ["trials_test.cc"],
    deps = [
        "//compiler",
        "//compiler:test_components",
        "//runtime/runner",
        "//runtime/runner:store",
        "//tests/differential/model",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

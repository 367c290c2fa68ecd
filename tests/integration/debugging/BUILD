load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "penstock_cc_test")

penstock_component(
    name = "cut",
    srcs = ["cut.cc"],
    spec = "cut.yaml",
    deps = ["@abseil-cpp//absl/status"],
)

penstock_component(
    name = "say",
    on_host = True,
    spec = "say.yaml",
)

penstock_pipeline(
    name = "cuts",
    srcs = ["cuts.cc"],
    deps = [
        ":cut",
        ":say",
    ],
)

penstock_cc_test(
    name = "one_step_test",
    srcs = ["one_step_test.cc"],
    data = [
        ":cuts",
        "//tools:penstock",
    ],
    deps = [
        "//tests/integration/program",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "by_hand_test",
    srcs = ["by_hand_test.cc"],
    data = [":cut_program"],
    deps = ["//tests/integration/program"],
)

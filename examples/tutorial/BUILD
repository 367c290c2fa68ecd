# The project of `penstock init`, as the tutorial and the guide to testing leave it.

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")

# The sources include generated headers by their bare names, as in the top folder of a project.
cc_library(
    name = "as_top_folder",
    includes = ["."],
)

penstock_component(
    name = "count_words",
    srcs = ["count_words.cc"],
    spec = "count_words.yaml",
    deps = [":as_top_folder"],
)

penstock_component(
    name = "split_sentences",
    srcs = ["split_sentences.cc"],
    spec = "split_sentences.yaml",
    deps = [":as_top_folder"],
)

penstock_component(
    name = "announce",
    on_host = True,
    spec = "announce.yaml",
)

penstock_pipeline(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    deps = [
        ":announce",
        ":as_top_folder",
        ":count_words",
        ":split_sentences",
    ],
)

cc_test(
    name = "pipeline_test",
    size = "small",
    srcs = ["pipeline_test.cc"],
    deps = [
        ":announce",
        ":count_words",
        ":count_words_body",
        ":pipeline_library",
        ":split_sentences",
        ":split_sentences_body",
        "//tools/testing",
        "@googletest//:gtest_main",
    ],
)

sh_test(
    name = "run_test",
    size = "small",
    srcs = ["run_test.sh"],
    data = [":pipeline"],
    env = {"PENSTOCK_ENGINE": "none"},
)

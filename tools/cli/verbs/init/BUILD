load("@rules_cc//cc:defs.bzl", "cc_library")
load("//codegen:defs.bzl", "penstock_component", "penstock_pipeline")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "init",
    srcs = [
        "init_verb.cc",
        "project_files.inc",
    ],
    hdrs = ["init_verb.h"],
    copts = UNOPTIMIZED,
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:subprocess",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
    visibility = ["//tools:__pkg__"],
    deps = [
        "//compiler/diagnostics",
        "//tools/cli:verb",
    ],
)

# Each file as {path, content}. The ending .in keeps Bazel and Git from heeding a template.
genrule(
    name = "project_files",
    srcs = glob(["project/**"]),
    outs = ["project_files.inc"],
    cmd = r"""for file in $(SRCS); do
  path="$${file##*/init/project/}"
  printf '{"%s", R"template(%s\n)template"},\n' "$${path%.in}" "$$(cat "$$file")"
done >$@""",
)

# The rest builds and tests the project's sources in place, as project/bazel/BUILD.in does.
cc_library(
    name = "as_top_folder",
    includes = ["."],
)

penstock_component(
    name = "count_words",
    srcs = ["project/count_words.cc"],
    copts = WARNINGS + UNOPTIMIZED,
    spec = "project/count_words.yaml",
    deps = [":as_top_folder"],
)

penstock_component(
    name = "announce",
    on_host = True,
    spec = "project/announce.yaml",
)

penstock_pipeline(
    name = "pipeline",
    srcs = ["project/pipeline.cc"],
    copts = WARNINGS,
    tags = ["manual"],
    deps = [
        ":announce",
        ":as_top_folder",
        ":count_words",
    ],
)

penstock_cc_test(
    name = "pipeline_test",
    srcs = ["project/pipeline_test.cc"],
    deps = [
        ":announce",
        ":count_words",
        ":count_words_body",
        ":pipeline_library",
        "//tools/testing",
    ],
)

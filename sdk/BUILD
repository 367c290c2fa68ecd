# The language for pipelines. It only records what a pipeline does.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

penstock_cc_library(
    name = "sdk",
    srcs = [
        "internal/nodes.cc",
        "internal/record_graph_component.cc",
        "internal/record_repeat.cc",
        "internal/record_scopes.cc",
        "internal/record_tasks.cc",
        "internal/recorder.cc",
    ],
    hdrs = [
        "argument.h",
        "call.h",
        "condition.h",
        "fields.h",
        "internal/nodes.h",
        "internal/recorder.h",
        "internal/results.h",
        "internal/rounds.h",
        "pipeline.h",
        "task.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":types",
        ":values",
        "//sdk/graph",
        "//sdk/graph:definition",
        "//sdk/graph:expression",
    ],
)

penstock_cc_library(
    name = "kubernetes",
    srcs = [
        "internal/kubernetes_devices.cc",
        "internal/kubernetes_draft.cc",
        "internal/kubernetes_placement.cc",
        "internal/kubernetes_pod.cc",
        "internal/kubernetes_tasks.cc",
    ],
    hdrs = [
        "internal/kubernetes_draft.h",
        "kubernetes.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = ["//sdk/graph:definition"],
    visibility = ["//visibility:public"],
    deps = [
        ":sdk",
        ":types",
        ":values",
        "//sdk/graph",
    ],
)

# The graph is made of these two parts of :sdk.
penstock_cc_library(
    name = "types",
    srcs = [
        "declared_type.cc",
        "json.cc",
        "types.cc",
    ],
    hdrs = [
        "component.h",
        "declared_type.h",
        "json.h",
        "types.h",
    ],
    implementation_deps = ["//sdk/base"],
    visibility = ["//sdk/graph:__pkg__"],
)

penstock_cc_library(
    name = "values",
    srcs = ["value.cc"],
    hdrs = [
        "internal/deleted.h",
        "options.h",
        "settings.h",
        "value.h",
    ],
    visibility = ["//sdk/graph:__pkg__"],
    deps = [
        ":types",
        "//sdk/graph:expression",
    ],
)

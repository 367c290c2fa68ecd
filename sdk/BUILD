load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

# Generated classes, in any workspace, include the headers under internal/.
penstock_cc_library(
    name = "sdk",
    srcs = [
        "internal/definition.cc",
        "internal/expression.cc",
        "internal/nodes.cc",
        "internal/record_graph_component.cc",
        "internal/record_scopes.cc",
        "internal/record_tasks.cc",
        "internal/recorder.cc",
        "json.cc",
        "types.cc",
        "value.cc",
    ],
    hdrs = [
        "argument.h",
        "call.h",
        "component.h",
        "condition.h",
        "internal/definition.h",
        "internal/expression.h",
        "internal/graph.h",
        "internal/implementation.h",
        "internal/nodes.h",
        "internal/recorder.h",
        "internal/results.h",
        "json.h",
        "options.h",
        "pipeline.h",
        "settings.h",
        "task.h",
        "types.h",
        "value.h",
    ],
    visibility = ["//visibility:public"],
    deps = ["@nlohmann_json//:json"],
)

penstock_cc_library(
    name = "kubernetes_setting",
    hdrs = ["internal/kubernetes_setting.h"],
    visibility = ["//compiler/internal:__pkg__"],
    deps = [":sdk"],
)

penstock_cc_library(
    name = "kubernetes",
    srcs = [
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
    visibility = ["//visibility:public"],
    deps = [
        ":kubernetes_setting",
        ":sdk",
    ],
)

# The recorded graph: the interface between the language and the compiler.

load("//third_party:cc.bzl", "UNOPTIMIZED", "penstock_cc_library")

package(default_visibility = [
    "//:above_sdk",
    "//sdk:__pkg__",
])

penstock_cc_library(
    name = "graph",
    hdrs = [
        "graph.h",
        "id_list.h",
        "kubernetes_setting.h",
    ],
    deps = [
        ":expression",
        "//sdk:types",
        "//sdk:values",
    ],
)

penstock_cc_library(
    name = "expression",
    srcs = ["expression.cc"],
    hdrs = [
        "expression.h",
        "ids.h",
    ],
    deps = ["//sdk:types"],
)

penstock_cc_library(
    name = "definition",
    srcs = [
        "definition.cc",
        "json_text.cc",
    ],
    hdrs = [
        "definition.h",
        "implementation.h",
        "json_text.h",
    ],
    copts = UNOPTIMIZED,
    implementation_deps = ["@nlohmann_json//:json"],
    deps = ["//sdk:types"],
)

penstock_cc_library(
    name = "equality",
    srcs = ["equality.cc"],
    hdrs = ["equality.h"],
    implementation_deps = [":definition"],
    deps = ["//sdk:types"],
)

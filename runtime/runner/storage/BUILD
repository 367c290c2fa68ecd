# The store of runs, its locks and its cleaning.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//runtime/runner:__subpackages__"])

penstock_cc_library(
    name = "storage",
    srcs = [
        "connection.cc",
        "database.cc",
        "encoding.cc",
        "garbage.cc",
        "journal.cc",
        "layout.cc",
        "moved_links.cc",
        "pieces.cc",
        "removal.cc",
        "results.cc",
        "root_paths.cc",
        "rows.cc",
        "run_lock.cc",
        "schema.cc",
        "store.cc",
        "sweep.cc",
    ],
    hdrs = [
        "connection.h",
        "database.h",
        "encoding.h",
        "garbage.h",
        "journal.h",
        "layout.h",
        "moved_links.h",
        "pieces.h",
        "removal.h",
        "results.h",
        "root_paths.h",
        "rows.h",
        "run_lock.h",
        "schema.h",
        "sweep.h",
    ],
    implementation_deps = [
        ":orphans",
        "//compiler/diagnostics",
        "//compiler/ir:boards",
        "//runtime/runner/provenance:metrics",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:full_disk",
        "//sdk/base:task_files",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@sqlite3",
    ],
    deps = [
        "//runtime/runner:records",
        "//runtime/runner:store_header",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "orphans",
    srcs = ["orphans.cc"],
    hdrs = ["orphans.h"],
    implementation_deps = [
        "//sdk/base",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    deps = ["@abseil-cpp//absl/status"],
)

penstock_cc_test(
    name = "store_test",
    srcs = ["store_test.cc"],
    deps = [
        ":storage",
        "//runtime/runner:store_header",
        "//sdk/base",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_test(
    name = "root_paths_test",
    srcs = ["root_paths_test.cc"],
    deps = [":storage"],
)

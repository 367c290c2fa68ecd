# The store of runs, its locks and its cleaning.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = ["//runtime/runner:__subpackages__"])

penstock_cc_library(
    name = "storage",
    srcs = [
        "database.cc",
        "encoding.cc",
        "journal.cc",
        "run_lock.cc",
        "store.cc",
        "sweep.cc",
    ],
    hdrs = [
        "database.h",
        "encoding.h",
        "journal.h",
        "run_lock.h",
        "sweep.h",
    ],
    implementation_deps = [
        "//compiler/diagnostics",
        "//sdk/base",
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

# Sees which files and addresses a task's processes use, and says what files hold.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/runner:__subpackages__",
    "//tools/testing:__pkg__",
])

penstock_cc_library(
    name = "observing",
    srcs = [
        "digest_memo.cc",
        "digests.cc",
        "executables.cc",
        "held_call.cc",
        "ledger.cc",
        "observer.cc",
        "path_resolver.cc",
        "python_cache.cc",
        "signal_watch.cc",
        "socket_address.cc",
        "system_calls.cc",
    ],
    hdrs = [
        "code_versions.h",
        "digest_memo.h",
        "digests.h",
        "executables.h",
        "footprint.h",
        "held_call.h",
        "ledger.h",
        "observer.h",
        "path_resolver.h",
        "python_cache.h",
        "signal_watch.h",
        "socket_address.h",
        "system_calls.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:threads",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
    deps = [
        "//runtime/runner/workflow",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

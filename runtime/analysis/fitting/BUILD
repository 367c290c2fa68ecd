# Plans the phases of a fit, and runs them over the data.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//components/analysis:__pkg__",
    "//runtime/analysis:__subpackages__",
])

penstock_cc_library(
    name = "fitting",
    srcs = [
        "cache.cc",
        "dropping.cc",
        "fit.cc",
        "fitting.cc",
        "job_groups.cc",
        "plan.cc",
        "profile_jobs.cc",
        "reduce.cc",
        "tracing.cc",
    ],
    hdrs = [
        "cache.h",
        "dropping.h",
        "fitting.h",
        "job_groups.h",
        "profile_jobs.h",
        "reduce.h",
        "tracing.h",
    ],
    implementation_deps = [
        "//runtime/analysis/kernels",
        "//runtime/analysis/profiling",
        "//runtime/analysis/times",
        "//sdk/base",
        "//sdk/base:digest",
        "//sdk/base:threads",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/evaluation",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

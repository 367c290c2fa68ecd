# Time zones, and the reading of dates and times. Serving links it, so it needs no Arrow.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//components/analysis:__pkg__",
    "//runtime/analysis:__subpackages__",
])

penstock_cc_library(
    name = "times",
    srcs = [
        "day_order.cc",
        "reader.cc",
        "spelling.cc",
        "zone.cc",
        "zone_guard.cc",
    ],
    hdrs = [
        "day_order.h",
        "reader.h",
        "spelling.h",
        "zone.h",
        "zone_guard.h",
    ],
    implementation_deps = [
        "//sdk/base",
        "//sdk/base:digest",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/container:flat_hash_set",
        "@abseil-cpp//absl/strings",
    ],
    deps = [
        "//runtime/analysis:headers",
        "//runtime/analysis/graph",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/time",
    ],
)

# The framing of an event file: lengths and checksums.

load("//third_party:cc.bzl", "penstock_cc_library")

package(default_visibility = [
    "//runtime/tensorboard:__pkg__",
    "//tests/fuzz:__pkg__",
])

penstock_cc_library(
    name = "records",
    srcs = ["record.cc"],
    hdrs = ["record.h"],
    implementation_deps = ["@crc32c"],
)

# What keeps a component's output, and explains its crash.

load("//third_party:cc.bzl", "penstock_cc_library")

# The generated main() of a component, in any workspace, includes process.h.
penstock_cc_library(
    name = "crash",
    srcs = [
        "process.cc",
        "signal_stacks.cc",
        "stack.cc",
        "symbols.cc",
        "throws.cc",
    ],
    hdrs = [
        "process.h",
        "signal_stacks.h",
        "stack.h",
        "symbols.h",
        "text.h",
        "throws.h",
    ],
    visibility = ["//runtime/component:__subpackages__"],
)

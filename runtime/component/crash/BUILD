# What keeps a component's output, and explains its crash.

load("//third_party:cc.bzl", "penstock_cc_library")

# The generated main() of a component, in any workspace, includes process.h.
penstock_cc_library(
    name = "crash",
    srcs = [
        "dwarf_calls.cc",
        "dwarf_data.cc",
        "dwarf_lines.cc",
        "process.cc",
        "signal_stacks.cc",
        "stack.cc",
        "symbols.cc",
        "throws.cc",
    ],
    hdrs = [
        "dwarf_calls.h",
        "dwarf_data.h",
        "dwarf_lines.h",
        "process.h",
        "signal_stacks.h",
        "stack.h",
        "symbols.h",
        "text.h",
        "throws.h",
    ],
    visibility = ["//runtime/component:__subpackages__"],
)

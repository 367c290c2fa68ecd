load("@rules_cc//cc:defs.bzl", "cc_library")
load("//codegen:defs.bzl", "penstock_image")
load("//third_party:cc.bzl", "penstock_cc_binary")
load(":defs.bzl", "probe_image")

package(default_visibility = [":__subpackages__"])

exports_files([
    "note.txt",
    "probe.cc",
    "probe.yaml",
])

penstock_cc_binary(
    name = "libhello.so",
    srcs = ["greeting.cc"],
    linkshared = True,
)

cc_library(
    name = "greeting",
    srcs = [":libhello.so"],
)

probe_image(
    name = "image",
    edition = 1,
)

# Its outputs have other paths, so no cache answers for its actions.
penstock_image(
    name = "again",
    testonly = True,
    components = [":probe"],
    repository = "registry.example/probe",
)

# The same component on a base whose glibc it can use, and on one whose glibc it cannot.
BASES = [
    "old",
    "recent",
]

[
    genrule(
        name = kind + "_base",
        outs = [kind + "_base.tar"],
        cmd = "$(location make_base.sh) %s $@" % kind,
        tags = ["manual"],
        tools = ["make_base.sh"],
    )
    for kind in BASES
]

[
    penstock_image(
        name = "on_" + kind,
        testonly = True,
        base = kind + "_base",
        components = [":probe"],
        repository = "registry.example/probe",
    )
    for kind in BASES
]

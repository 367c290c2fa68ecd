"""An image of one component. Two packages build it, as before and after an edit."""

load("//codegen:defs.bzl", "penstock_component", "penstock_image")
load("//third_party:cc.bzl", "UNOPTIMIZED", "WARNINGS")

def probe_image(name, edition):
    penstock_component(
        name = "probe",
        testonly = True,
        srcs = [Label(":probe.cc")],
        copts = WARNINGS + UNOPTIMIZED,
        data = [Label(":note.txt")],
        local_defines = [
            "EDITION=%d" % edition,
            'PROBE_BODY_HEADER=\\"%s/probe.body.h\\"' % native.package_name(),
        ],
        spec = Label(":probe.yaml"),
        deps = [
            Label(":greeting"),
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/time",
            "@curl",
            "@openssl//:crypto",
        ],
    )
    penstock_image(
        name = name,
        testonly = True,
        components = [":probe"],
        repository = "registry.example/probe",
    )

load("//tests/conformance/image:defs.bzl", "probe_image")

probe_image(
    name = "image",
    edition = 2,
)

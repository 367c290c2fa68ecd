load("//codegen:defs.bzl", "penstock_types")

package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

penstock_types(
    name = "ml",
    imports = ["optimizer.yaml"],
    spec = "ml.yaml",
)

load("//codegen:defs.bzl", "penstock_component")
load(":defs.bzl", "build_errors_test")

penstock_component(
    name = "train",
    testonly = True,
    spec = "testdata/train.yaml",
)

penstock_component(
    name = "summarize",
    testonly = True,
    spec = "testdata/summarize.yaml",
)

# A file costs one run of the compiler, however many cases it has.
[
    build_errors_test(
        name = src.removeprefix("testdata/").removesuffix(".cc"),
        src = src,
        deps = [
            ":summarize",
            ":train",
            "//sdk:kubernetes",
            "//tests/integration/structs:train",
        ],
    )
    for src in glob(["testdata/*.cc"])
]

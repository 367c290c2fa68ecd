LESSONS = [
    "01_pipeline",
    "02_loops",
    "03_testing",
    "04_logs",
    "05_features",
]

exports_files(
    [
        "expect.sh",
        "trips.txt",
    ],
    visibility = [":__subpackages__"],
)

sh_test(
    name = "quotes_test",
    size = "small",
    srcs = ["quotes_test.sh"],
    # tutorial.md is a link to the page under docs/.
    data = ["tutorial.md"] + ["//examples/tutorial/%s:sources" % lesson for lesson in LESSONS],
)

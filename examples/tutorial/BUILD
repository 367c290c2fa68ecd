exports_files(
    [
        "expect.sh",
        "trips.txt",
    ],
    visibility = [":__subpackages__"],
)

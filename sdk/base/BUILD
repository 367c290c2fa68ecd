# What every layer needs. It knows nothing of pipelines.

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

package(default_visibility = ["//:__subpackages__"])

# The event writer and the row library use this, so it needs only abseil, as old as 20220623.
penstock_cc_library(
    name = "base",
    srcs = [
        "files.cc",
        "quoting.cc",
        "utf8.cc",
    ],
    hdrs = [
        "exact_integers.h",
        "file_stamp.h",
        "files.h",
        "json_depth.h",
        "quoting.h",
        "runfiles.h",
        "status.h",
        "utf8.h",
        "version.h",
    ],
    implementation_deps = ["@abseil-cpp//absl/cleanup"],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "digest",
    srcs = ["digest.cc"],
    hdrs = ["digest.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@xxhash",
    ],
)

penstock_cc_library(
    name = "html",
    srcs = ["html.cc"],
    hdrs = ["html.h"],
    implementation_deps = [
        ":base",
        ":printable",
    ],
    deps = ["@abseil-cpp//absl/strings"],
)

penstock_cc_library(
    name = "output_file",
    srcs = ["output_file.cc"],
    hdrs = ["output_file.h"],
    implementation_deps = [
        ":base",
        ":printable",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/strings",
    ],
    deps = ["@abseil-cpp//absl/status"],
)

penstock_cc_library(
    name = "printable",
    srcs = ["printable.cc"],
    hdrs = ["printable.h"],
    implementation_deps = [
        ":base",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "sha256",
    srcs = ["sha256.cc"],
    hdrs = ["sha256.h"],
    implementation_deps = [
        "@abseil-cpp//absl/strings",
        "@openssl//:crypto",
    ],
)

penstock_cc_library(
    name = "task_files",
    srcs = ["task_files.cc"],
    hdrs = ["task_files.h"],
    implementation_deps = [
        ":base",
        "@abseil-cpp//absl/cleanup",
    ],
    deps = [
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

penstock_cc_library(
    name = "subprocess",
    srcs = ["subprocess.cc"],
    hdrs = ["subprocess.h"],
    implementation_deps = [
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
    ],
    deps = ["@abseil-cpp//absl/status:statusor"],
)

penstock_cc_library(
    name = "threads",
    srcs = ["threads.cc"],
    hdrs = ["threads.h"],
    deps = ["@abseil-cpp//absl/functional:function_ref"],
)

penstock_cc_test(
    name = "base_test",
    srcs = [
        "base_test.cc",
        "output_file_test.cc",
        "printable_test.cc",
        "task_files_test.cc",
    ],
    deps = [
        ":base",
        ":digest",
        ":output_file",
        ":printable",
        ":subprocess",
        ":task_files",
        ":threads",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "full_disk",
    hdrs = ["full_disk.h"],
)

load("//third_party:cc.bzl", "penstock_cc_library", "penstock_cc_test")

penstock_cc_library(
    name = "runner",
    srcs = ["run.cc"],
    hdrs = ["run.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":arguments",
        ":driver",
        ":plan",
        ":process_launcher",
        ":records",
        ":store",
        ":stored_cache",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:host_access",
        "//compiler/ir:verifier",
        "//compiler/ir:writer",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "records",
    srcs = ["records.cc"],
    hdrs = ["records.h"],
    visibility = ["//visibility:public"],
    deps = [
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "values",
    srcs = [
        "internal/templates.cc",
        "internal/values.cc",
    ],
    hdrs = [
        "internal/context.h",
        "internal/templates.h",
        "internal/values.h",
    ],
    implementation_deps = ["//compiler/ir:json_depth"],
    deps = [
        ":records",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:placeholder",
        "//compiler/ir:values",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "plan",
    srcs = ["internal/plan.cc"],
    hdrs = ["internal/plan.h"],
    visibility = [
        "//tests/fuzz:__pkg__",
        "//tools/cluster:__pkg__",
    ],
    deps = [
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:document",
        "//compiler/ir:expression",
        "//compiler/ir:host_access",
        "//compiler/ir:placeholder",
        "//compiler/ir:values",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "arguments",
    srcs = ["internal/arguments.cc"],
    hdrs = ["internal/arguments.h"],
    visibility = ["//tools/cluster:__pkg__"],
    deps = [
        ":plan",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "scheduler",
    srcs = [
        "internal/dataflow.cc",
        "internal/scheduler.cc",
    ],
    hdrs = [
        "internal/dataflow.h",
        "internal/scheduler.h",
    ],
    deps = [
        ":plan",
        ":records",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_library(
    name = "launcher",
    srcs = [
        "internal/executor_input.cc",
        "internal/executor_output.cc",
    ],
    hdrs = [
        "internal/executor_contract.h",
        "internal/launcher.h",
    ],
    deps = [
        ":plan",
        ":records",
        ":scheduler",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:values",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "process_pool",
    srcs = ["internal/process_pool.cc"],
    hdrs = ["internal/process_pool.h"],
    deps = [
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_library(
    name = "process_launcher",
    srcs = [
        "internal/container_engine.cc",
        "internal/container_launch.cc",
        "internal/placement.cc",
        "internal/process_launcher.cc",
        "internal/strays.cc",
    ],
    hdrs = [
        "internal/container_engine.h",
        "internal/container_launch.h",
        "internal/placement.h",
        "internal/process_launcher.h",
        "internal/strays.h",
    ],
    deps = [
        ":launcher",
        ":plan",
        ":process_pool",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/diagnostics:status_macros",
        "//compiler/ir:host_access",
        "//compiler/ir:quantity",
        "//compiler/ir:values",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
        "@xxhash",
    ],
)

penstock_cc_library(
    name = "driver",
    srcs = ["internal/driver.cc"],
    hdrs = [
        "internal/cache.h",
        "internal/driver.h",
    ],
    deps = [
        ":launcher",
        ":plan",
        ":records",
        ":scheduler",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
    ],
)

penstock_cc_test(
    name = "driver_test",
    srcs = ["internal/driver_test.cc"],
    deps = [
        ":driver",
        ":launcher",
        "//compiler/diagnostics",
        "//compiler/ir:reader",
        "@abseil-cpp//absl/strings",
    ],
)

penstock_cc_test(
    name = "run_test",
    srcs = ["run_test.cc"],
    deps = [
        ":runner",
        ":store",
        "//compiler/diagnostics",
        "//compiler/diagnostics:files",
        "//compiler/ir:reader",
        "@abseil-cpp//absl/strings",
    ],
)

# What //tools/testing runs pipelines with, around a launcher of its own.
penstock_cc_library(
    name = "engine",
    visibility = ["//tools/testing:__pkg__"],
    deps = [
        ":arguments",
        ":driver",
        ":launcher",
        ":plan",
        ":process_launcher",
    ],
)

penstock_cc_library(
    name = "store",
    srcs = [
        "internal/database.cc",
        "internal/encoding.cc",
        "internal/journal.cc",
        "internal/run_lock.cc",
        "internal/sweep.cc",
        "store.cc",
    ],
    hdrs = [
        "internal/database.h",
        "internal/encoding.h",
        "internal/journal.h",
        "internal/run_lock.h",
        "internal/sweep.h",
        "store.h",
    ],
    implementation_deps = ["@sqlite3"],
    visibility = ["//visibility:public"],
    deps = [
        ":records",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@nlohmann_json//:json",
    ],
)

penstock_cc_library(
    name = "stored_cache",
    srcs = [
        "internal/digests.cc",
        "internal/fingerprint.cc",
        "internal/stored_cache.cc",
    ],
    hdrs = [
        "internal/digests.h",
        "internal/fingerprint.h",
        "internal/stored_cache.h",
    ],
    deps = [
        ":driver",
        ":launcher",
        ":plan",
        ":store",
        ":values",
        "//compiler/diagnostics",
        "//compiler/diagnostics:status_macros",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/time",
        "@xxhash",
    ],
)

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":defs.bzl", "abseil_stubs", "static_libstdcxx")

abseil_stubs(name = "abseil_stubs")

static_libstdcxx(name = "stripped_stdcxx")

cc_library(
    name = "libstdcxx",
    srcs = [":stripped_stdcxx"],
    # This hides the copy. The shared libstdc++ is of another version, and would otherwise call into it.
    linkopts = ["-Wl,--exclude-libs=libstripped_stdcxx.a"],
    linkstatic = True,
)

# The precompiled header of penstock_cc_library is of no use to assembly files.
cc_library(
    name = "stubs_and_libstdcxx",
    srcs = [
        "first_call.s",
        "lazy_calls.cc",
        ":abseil_stubs",
    ],
    copts = ["-Wno-unused-command-line-argument"],
    linkstatic = True,
    deps = [":libstdcxx"],
    alwayslink = True,
)

config_setting(
    name = "everything_is_shared",
    values = {"dynamic_mode": "fully"},
)

# In that mode even the body is a shared library, and so needs the shared libstdc++.
cc_library(
    name = "lazy_abseil",
    visibility = ["//visibility:public"],
    deps = select({
        ":everything_is_shared": [],
        "//conditions:default": [":stubs_and_libstdcxx"],
    }),
)

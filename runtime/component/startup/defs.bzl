"""Links a component's program so that it starts quickly.

The packaged abseil is only shared libraries, and `absl::Status` alone needs 29 of them. Loading
those and libstdc++ takes several times as long as all else that a short task does. So if abseil
is the only shared library that a program needs, it gets a stub for each of abseil's functions,
which loads the function's library at the first call, and it gets libstdc++ statically.

Abseil brings the shared libstdc++ along, so such a process can come to hold two copies. That is
safe for abseil, whose interface shares no locale or other global state with its caller. It is not
safe for any library at all, so every other program is linked in the ordinary way.
"""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@penstock_settings//:cc.bzl", "CcInfo", "cc_common")
load("//third_party/toolchain:command.bzl", "compile_command")

visibility(["//codegen"])

# These flags ask for parts of the C library, or for no library.
_HARMLESS_FLAGS = ["-Wl,--as-needed", "-ldl", "-lm", "-lpthread", "-lrt", "-pthread"]

def _linker_inputs(target):
    return target[CcInfo].linking_context.linker_inputs.to_list()

def _link_flags(target):
    return [flag for input in _linker_inputs(target) for flag in input.user_link_flags]

def _packaged_libraries(abseil):
    """Returns the paths of abseil's shared libraries. There are none if Bazel builds abseil."""
    flags = _link_flags(abseil)
    folders = [flag[2:] for flag in flags if flag.startswith("-L")]
    if len(folders) != 1:
        return []
    return ["%s/lib%s.so" % (folders[0], flag[2:]) for flag in flags if flag.startswith("-labsl_")]

_ATTRIBUTES = {
    "_abseil": attr.label(default = "@abseil-cpp//absl/status"),
}

def _abseil_stubs_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    stubs = ctx.actions.declare_file(ctx.label.name + ".s")
    ctx.actions.run(
        executable = ctx.file._script,
        arguments = [stubs.path, toolchain.objdump_executable] + _packaged_libraries(ctx.attr._abseil),
        outputs = [stubs],
        mnemonic = "PenstockStubs",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([stubs]))]

abseil_stubs = rule(
    implementation = _abseil_stubs_impl,
    doc = "An assembly file with a stub for each function of the packaged abseil.",
    attrs = _ATTRIBUTES | {"_script": attr.label(default = ":write_stubs.sh", allow_single_file = True)},
    toolchains = use_cpp_toolchain(),
)

def _static_libstdcxx_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    archive = ctx.actions.declare_file("lib%s.a" % ctx.label.name)
    ctx.actions.run_shell(
        command = '"$1" --strip-debug "$("${@:3}" -w -print-file-name=libstdc++.a)" "$2"',
        arguments = [toolchain.objcopy_executable, archive.path, toolchain.compiler_executable] +
                    compile_command(ctx, cc_common.create_compilation_context(), []),
        outputs = [archive],
        mnemonic = "PenstockStrip",
    )
    return [DefaultInfo(files = depset([archive]))]

static_libstdcxx = rule(
    implementation = _static_libstdcxx_impl,
    doc = "The toolchain's libstdc++.a without its debugging information, which would add 10 MB to each program.",
    attrs = _ATTRIBUTES,
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def _is_installed(input):
    """Whether this is one of Penstock's own libraries in another project, where it may be prebuilt."""
    return input.owner.repo_name and input.owner.repo_name == Label(":BUILD").repo_name

def _can_start_quickly(ctx):
    if find_cpp_toolchain(ctx).toolchain_id != "penstock" or not _packaged_libraries(ctx.attr._abseil):
        return False

    # Flags from the command line can bring a library too, such as a sanitizer's.
    flags = _link_flags(ctx.attr.body) + ctx.fragments.cpp.linkopts
    allowed = _link_flags(ctx.attr._abseil) + _HARMLESS_FLAGS
    inputs = [input for input in _linker_inputs(ctx.attr.body) if not _is_installed(input)]
    all_are_built_here = all([library.objects or library.pic_objects for input in inputs for library in input.libraries])
    return all_are_built_here and all([flag in allowed for flag in flags])

def _quick_start_impl(ctx):
    return [ctx.attr._lazy_abseil[CcInfo] if _can_start_quickly(ctx) else CcInfo()]

quick_start = rule(
    implementation = _quick_start_impl,
    doc = "A dependency for the program of `body`. It is empty if the program must be linked in the ordinary way.",
    attrs = _ATTRIBUTES | {
        "body": attr.label(providers = [CcInfo]),
        "_lazy_abseil": attr.label(default = ":lazy_abseil"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

"""Aspects that give Clang's tools the command line of each C++ source file.

As Bazel actions, runs of clang-tidy are parallel and are served by the disk cache.
"""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("//third_party:cc.bzl", "USE_PRECOMPILED")

_PrecompiledInfo = provider("A header of //third_party/precompiled in Clang's format.", fields = ["file"])

def _is_handwritten(file):
    return file.is_source and not file.owner.workspace_name and "testdata" not in file.path.split("/")

def _sources(target, ctx):
    if CcInfo not in target:
        return []
    files = getattr(ctx.rule.files, "srcs", [])
    return [file for file in files if file.extension == "cc" and _is_handwritten(file)]

def _compilation_context(target, ctx):
    private = getattr(ctx.rule.attr, "implementation_deps", [])
    return cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [target] + private],
    )

def _flags(ctx, context):
    flags = ["-xc++", "-DNDEBUG", "-nostdlibinc", "-Wno-unknown-warning-option"] + ctx.fragments.cpp.cxxopts

    # The C and C++ libraries are GCC's, but Clang has its own intrinsics and limits.h.
    for folder in find_cpp_toolchain(ctx).built_in_include_directories:
        if "/c++" in folder:
            flags += ["-isystem", folder]
        elif "/lib/gcc/" not in folder:
            flags += ["-idirafter", folder]
    target_defines = ctx.tokenize(" ".join(getattr(ctx.rule.attr, "local_defines", [])))
    for flag, values in [
        ("-D", context.defines.to_list() + target_defines),
        ("-iquote", context.quote_includes.to_list()),
        ("-I", context.includes.to_list()),
        ("-isystem", context.system_includes.to_list() + context.external_includes.to_list()),
    ]:
        for value in values:
            flags += [flag, value]

    # Warnings and optimisation are GCC's affair, and its precompiled headers are in its own format.
    copts = getattr(ctx.rule.attr, "copts", [])
    return flags + [flag for flag in copts if not flag.startswith(("-W", "-O3", "-f")) and flag != USE_PRECOMPILED]

def _headers(context):
    return [file for file in context.headers.to_list() if file.extension != "gch"]

def _precompile(target, ctx):
    context = target[CcInfo].compilation_context
    header = [file for file in context.headers.to_list() if file.basename == "precompiled.h"][0]
    file = ctx.actions.declare_file(ctx.label.name + ".pch")
    ctx.actions.run(
        executable = ctx.file._clang,
        arguments = _flags(ctx, context) + [
            "-xc++-header",
            "-w",
            "-fpch-instantiate-templates",
            "-Xclang=-fno-pch-timestamp",
            header.path,
            "--output=" + file.path,
        ],
        # It records absolute paths, which must hold in other sandboxes.
        env = {"PWD": "/proc/self/cwd"},
        inputs = _headers(context),
        outputs = [file],
        mnemonic = "ClangPrecompile",
    )
    return _PrecompiledInfo(file = file)

def _clang_tidy_impl(target, ctx):
    if ctx.rule.kind == "precompiled_header":
        return [_precompile(target, ctx)]
    sources = _sources(target, ctx)
    if not sources:
        return []
    context = _compilation_context(target, ctx)

    # A header is checked with each file that includes it.
    headers = [file.path for file in context.headers.to_list() if _is_handwritten(file)]
    header_filter = "(^|/)(%s)$" % "|".join(headers or ["no header"])
    deps = getattr(ctx.rule.attr, "deps", []) + getattr(ctx.rule.attr, "implementation_deps", [])
    precompiled = [dep[_PrecompiledInfo].file for dep in deps if _PrecompiledInfo in dep]
    flags = _flags(ctx, context) + [flag for file in precompiled for flag in ["-include-pch", file.path]]
    inputs = _headers(context)
    stamps = []
    for source in sources:
        stamp = ctx.actions.declare_file("%s.clang_tidy/%s.passed" % (ctx.label.name, source.path))
        ctx.actions.run_shell(
            command = 'stamp="$1"; shift; "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            arguments = [
                stamp.path,
                ctx.file._clang_tidy.path,
                "--quiet",
                "--config-file=" + ctx.file._config.path,
                "--header-filter=" + header_filter,
                source.path,
                "--",
            ] + flags,
            inputs = [source, ctx.file._clang_tidy, ctx.file._config] + precompiled + inputs,
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attr_aspects = ["deps", "implementation_deps"],
    attrs = {
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_clang": attr.label(default = "@clang-tools//:clang-22", allow_single_file = True),
        "_clang_tidy": attr.label(default = "@clang-tools//:clang-tidy", allow_single_file = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def _compile_commands_impl(target, ctx):
    sources = _sources(target, ctx)
    if not sources:
        return []
    context = _compilation_context(target, ctx)
    entries = ctx.actions.declare_file(ctx.label.name + ".compile_commands.jsonl")
    ctx.actions.write(entries, "".join([
        json.encode({
            "arguments": ["clang++"] + _flags(ctx, context) + ["-c", source.path],
            "file": source.path,
        }) + "\n"
        for source in sources
    ]))

    # An editor needs the generated headers too.
    return [OutputGroupInfo(compile_commands = depset([entries], transitive = [context.headers]))]

compile_commands = aspect(
    implementation = _compile_commands_impl,
    attrs = {"_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain")},
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

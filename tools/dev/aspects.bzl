"""Aspects that give Clang's tools the command line of each C++ source file.

As Bazel actions, runs of clang-tidy are parallel and are served by the disk cache.
"""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load("@penstock_settings//:cc.bzl", "CcInfo", "cc_common")
load("//third_party:sources.bzl", "JoinedInfo")
load("//third_party/precompiled:defs.bzl", "PrecompiledInfo", "USE_PRECOMPILED")
load("//third_party/toolchain:command.bzl", "compile_command")

def _is_handwritten(file):
    return file.is_source and not file.owner.workspace_name and "testdata" not in file.path.split("/")

def _sources(target, ctx):
    """Returns the files as people wrote them, also where a library joins them."""
    if CcInfo not in target or not ctx.rule.kind.startswith("cc_"):
        return []
    files = [
        file
        for source in ctx.rule.attr.srcs
        for file in (source[JoinedInfo].sources if JoinedInfo in source else source.files.to_list())
    ]
    return [file for file in files if file.extension == "cc" and _is_handwritten(file)]

def _compilation_context(target, ctx):
    private = getattr(ctx.rule.attr, "implementation_deps", [])
    return cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [target] + private if JoinedInfo not in dep],
    )

def _flags(ctx, context):
    defines = ["-D" + define for define in ctx.tokenize(" ".join(ctx.rule.attr.local_defines))]
    return compile_command(ctx, context, defines + [flag for flag in ctx.rule.attr.copts if flag != USE_PRECOMPILED])

def _precompiled_flags(ctx):
    return [
        flag
        for header in ctx.rule.attr.toolchains
        if PrecompiledInfo in header
        for flag in ["-include-pch", header[PrecompiledInfo].file.path]
    ]

def _units(ctx, sources):
    """Returns the files to start clang-tidy on.

    A library's sources are checked as one file, as they are compiled, but in the opposite order.
    So one that relies on the files before it fails either here or in the build.
    """
    if not any([JoinedInfo in source for source in ctx.rule.attr.srcs]):
        return sources
    joined = ctx.actions.declare_file(ctx.label.name + "_reversed.cc")
    ctx.actions.write(joined, "".join(['#include "%s"\n' % file.path for file in reversed(sources)]))
    return [joined]

def _clang_tidy_impl(target, ctx):
    sources = _sources(target, ctx)
    if not sources:
        return []
    context = _compilation_context(target, ctx)

    # A header is checked with each file that includes it.
    headers = [file.path for file in sources + context.headers.to_list() if _is_handwritten(file)]
    header_filter = "(^|/)(%s)$" % "|".join(headers or ["no header"])
    flags = _flags(ctx, context) + _precompiled_flags(ctx)
    stamps = []
    for source in _units(ctx, sources):
        stamp = ctx.actions.declare_file("%s.clang_tidy/%s.passed" % (ctx.label.name, source.short_path))
        ctx.actions.run_shell(
            command = 'stamp="$1"; shift; PWD=/proc/self/cwd "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            arguments = [
                stamp.path,
                ctx.file._clang_tidy.path,
                "--quiet",
                "--config-file=" + ctx.file._config.path,
                "--header-filter=" + header_filter,
                source.path,
                "--",
            ] + flags,
            inputs = depset([source, ctx.file._clang_tidy, ctx.file._config] + sources, transitive = [context.headers]),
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
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

"""The rule that gathers what tools/packaging/stage and tools/release install."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@penstock_settings//:cc.bzl", "CcInfo", "cc_common")

visibility("private")

def _header_path(file):
    """Its path in an #include, or None for a header that is also there under that path."""
    if "/_virtual_includes/checked_json/" in file.path:
        # It has the name of the JSON library's header. PenstockConfig.cmake puts this folder first.
        return "penstock/runtime/component/checked_json/include/nlohmann/json.hpp"
    if "/_virtual_includes/" in file.path:
        return file.path.partition("/_virtual_includes/")[2].partition("/")[2]
    if file.path.endswith(".pb.h") and not file.is_source:
        return "penstock/" + file.path.rpartition("/penstock/")[2]
    if file.owner.workspace_name:
        return file.path.partition("/include/")[2]
    return None

def _archive_library_impl(ctx):
    info = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    inputs = info.linking_context.linker_inputs.to_list()

    # A static library has all the objects that it needs, so the order of linking does not matter.
    objects = [file for input in inputs for library in input.libraries for file in library.pic_objects]
    library = ctx.actions.declare_file("libpenstock_%s.a" % ctx.label.name)
    toolchain = find_cpp_toolchain(ctx)
    ctx.actions.run(
        executable = toolchain.ar_executable,
        arguments = ["qcsD", library.path] + [file.path for file in objects],
        inputs = depset(objects, transitive = [toolchain.all_files]),
        outputs = [library],
        mnemonic = "PenstockArchive",
    )

    shared = {flag[2:]: None for input in inputs for flag in input.user_link_flags if flag.startswith("-l")}
    headers = {_header_path(file): file for file in info.compilation_context.headers.to_list() if _header_path(file)}
    manifest = ctx.actions.declare_file(ctx.label.name + ".manifest")
    ctx.actions.write(manifest, "".join(
        ["target %s %s\n" % (ctx.label.name, " ".join(shared))] +
        ["file lib/%s %s\n" % (library.basename, library.path)] +
        ["file include/%s %s\n" % (path, file.path) for path, file in headers.items()],
    ))
    return [DefaultInfo(files = depset([manifest, library] + headers.values()))]

archive_library = rule(
    implementation = _archive_library_impl,
    doc = """The CMake target penstock::NAME: one static library, and NAME.manifest, whose lines are

      target NAME SHARED_LIBRARY...
      file PATH_IN_THE_ARCHIVE PATH_UNDER_THE_EXECUTION_ROOT
    """,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
    },
    toolchains = use_cpp_toolchain(),
)

"""Tests of programs that must not build."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@penstock_settings//:cc.bzl", "CcInfo", "cc_common")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//third_party:cc.bzl", "WARNINGS")
load("//third_party/toolchain:command.bzl", "compile_command")

def _messages_impl(ctx):
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    arguments = ctx.actions.args()
    arguments.add(out)
    if ctx.attr.compiler == "clang":
        arguments.add(find_cpp_toolchain(ctx).compiler_executable)
        arguments.add_all(compile_command(ctx, context, WARNINGS + ["-ferror-limit=0", "-fno-caret-diagnostics"]))
    else:
        arguments.add(ctx.file._gcc)
        arguments.add_all(ctx.fragments.cpp.cxxopts + WARNINGS + ["-fdiagnostics-plain-output"])
        arguments.add_all(context.includes, before_each = "-I")
        arguments.add_all(context.quote_includes, before_each = "-iquote")
        arguments.add_all(context.system_includes, before_each = "-isystem")
    arguments.add_all(["-fsyntax-only", ctx.file.src])
    ctx.actions.run_shell(
        command = 'out="$1"; shift; LC_ALL=C "$@" >"$out" 2>&1 || true',
        arguments = [arguments],
        inputs = depset([ctx.file.src, ctx.file._gcc], transitive = [context.headers]),
        outputs = [out],
        mnemonic = "CppSyntaxCheck",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([out]))]

_messages = rule(
    implementation = _messages_impl,
    attrs = {
        "compiler": attr.string(values = ["clang", "gcc"]),
        "deps": attr.label_list(providers = [CcInfo]),
        "src": attr.label(allow_single_file = [".cc"]),
        "_gcc": attr.label(default = "@gcc//:x86_64-conda-linux-gnu-g++", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def build_errors_test(name, src, deps):
    """Checks the first error of each case in `src`. check.sh has the format.

    Bazel builds with Clang, and most CMake projects with GCC, so there is a test for each.

    Args:
      name: The start of the names of the tests.
      src: A C++ file of cases.
      deps: The libraries that it includes.
    """
    for compiler in ["clang", "gcc"]:
        messages = "%s_%s_messages" % (name, compiler)
        _messages(name = messages, compiler = compiler, src = src, deps = deps, testonly = True)
        sh_test(
            name = "%s_%s_test" % (name, compiler),
            size = "small",
            srcs = [Label(":check.sh")],
            args = [compiler, "$(rootpath %s)" % src, "$(rootpath %s)" % messages],
            data = [src, messages],
        )

"""Tests of programs that must not build."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("//third_party:cc.bzl", "WARNINGS")

def _messages_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    arguments = ctx.actions.args()
    arguments.add(out)
    arguments.add(cc_common.get_tool_for_action(feature_configuration = features, action_name = "c++-compile"))
    arguments.add_all(ctx.fragments.cpp.cxxopts + WARNINGS + ["-fsyntax-only", "-fdiagnostics-plain-output"])
    arguments.add_all(context.includes, before_each = "-I")
    arguments.add_all(context.quote_includes, before_each = "-iquote")
    arguments.add_all(context.system_includes, before_each = "-isystem")
    arguments.add(ctx.file.src)
    ctx.actions.run_shell(
        command = 'out="$1"; shift; LC_ALL=C "$@" >"$out" 2>&1 || true',
        arguments = [arguments],
        inputs = depset([ctx.file.src], transitive = [context.headers, toolchain.all_files]),
        outputs = [out],
        mnemonic = "CppSyntaxCheck",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([out]))]

_messages = rule(
    implementation = _messages_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "src": attr.label(allow_single_file = [".cc"]),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def build_errors_test(name, src, deps):
    """Compiles `src` once, and checks the first error of each case in it. check.sh has the format.

    Args:
      name: The name of the test.
      src: A C++ file of cases.
      deps: The libraries that it includes.
    """
    _messages(name = name + "_messages", src = src, deps = deps, testonly = True)
    native.sh_test(
        name = name,
        size = "small",
        srcs = [Label(":check.sh")],
        args = ["$(rootpath %s)" % src, "$(rootpath %s_messages)" % name],
        data = [src, name + "_messages"],
    )

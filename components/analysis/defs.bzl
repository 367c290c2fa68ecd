"""The rule that makes components of a preprocessing function. See docs/analysis-serving.md."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//codegen:defs.bzl", "penstock_component")

def _expand_impl(ctx):
    for template, out in zip(ctx.files.templates, ctx.outputs.outs):
        ctx.actions.expand_template(template = template, output = out, substitutions = ctx.attr.substitutions)

_expand = rule(
    implementation = _expand_impl,
    attrs = {
        "outs": attr.output_list(),
        "substitutions": attr.string_dict(),
        "templates": attr.label_list(allow_files = True),
    },
)

def penstock_analysis(name, srcs, deps = [], copts = [], **kwargs):
    """Makes components of the function that `srcs` name in PENSTOCK_ANALYSIS.

    For the name `click_features`, pipelines depend on `:click_features`, whose header
    `click_features.h` has the task classes `AnalyzeClickFeatures` and `TransformClickFeatures`.
    The program `click_features_plan` prints the phases, and tests can link
    `:click_features_function`.

    Args:
      name: Words of small letters and digits, joined by `_`. Each starts with a letter.
      srcs: The function's C++ sources.
      deps: What they need besides //runtime/analysis.
      copts: Compiler options for them.
      **kwargs: Attributes for all targets: `visibility`, `testonly`, `tags` and the like.
    """
    words = name.split("_")
    if not all([word.isalnum() and word.islower() and word[0].isalpha() for word in words]):
        fail("the name of a penstock_analysis must be like 'click_features', not '%s'" % name)
    analyze = name + "_analyze"
    function = name + "_function"

    _expand(
        name = name + "_sources",
        templates = [Label(":internal/" + file) for file in ["analyze.yaml.in", "body.cc.in", "tasks.h.in"]],
        outs = [analyze + ".yaml", analyze + ".body.cc", name + ".h"],
        substitutions = {
            "@CLASS@": "".join([word.capitalize() for word in words]),
            "@STEM@": "/".join([part for part in [native.package_name(), analyze] if part]),
            "@WORDS@": " ".join(words),
        },
        **kwargs
    )
    cc_library(
        name = function,
        srcs = srcs,
        copts = copts,
        deps = [Label(":function")] + deps,
        # The libraries that call the function may come after it in a link.
        alwayslink = True,
        **kwargs
    )
    penstock_component(
        name = analyze,
        spec = analyze + ".yaml",
        srcs = [analyze + ".body.cc"],
        # These two files only pass values on.
        copts = ["-O0", "-U_FORTIFY_SOURCE"],
        deps = [function, Label(":analyze")],
        **kwargs
    )
    cc_library(
        name = name,
        hdrs = [name + ".h"],
        deps = [analyze, Label(":transform")],
        **kwargs
    )
    cc_binary(
        name = name + "_plan",
        deps = [function, Label(":plan_main")],
        **kwargs
    )

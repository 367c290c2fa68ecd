"""The rule that makes components of a preprocessing function. See docs/reference/analysis.md."""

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

def _step(name, step, substitutions, deps, common, namespace = "", templates = None):
    """The component `<name>_<step>`, from `templates` of a spec and a body, or else those of that step."""
    component = name + "_" + step
    endings = [".yaml", ".body.cc"]
    _expand(
        name = component + "_sources",
        templates = templates or [Label(":steps/templates/%s%s.in" % (step, ending)) for ending in endings],
        outs = [component + ending for ending in endings],
        substitutions = substitutions,
        **common
    )
    penstock_component(
        name = component,
        spec = component + ".yaml",
        srcs = [component + ".body.cc"],
        # The body and its main() only pass values on.
        copts = ["-O0", "-U_FORTIFY_SOURCE"],
        namespace = namespace,
        deps = deps,
        **common
    )

def _own_transform(name, source, noun, substitutions, common, namespace):
    """Builds one of Penstock's transform components again, with the function `name` linked in.

    Args:
      name: The name of the penstock_analysis.
      source: The path of the component's .yaml and .cc files, without the ending.
      noun: The second word of the component's name.
      substitutions: Those of the analysis.
      common: Attributes for all targets.
      namespace: The component's C++ namespace.

    Returns:
      The new component's library, its header and its task class.
    """
    step = source.split("/")[-1]
    stem = substitutions["@STEM@"] + "_" + step
    old_class = "Transform" + noun.capitalize()
    new_class = old_class + "For" + substitutions["@CLASS@"]
    renamings = {
        old_class: new_class,
        "name: Transform " + noun: "name: Transform %s for %s" % (noun, substitutions["@WORDS@"]),
        "penstock/components/analysis/%s.body.h" % step: stem + ".body.h",
    }
    templates = [Label(":" + source + ending) for ending in [".yaml", ".cc"]]
    deps = [name + "_function", Label(":internal_transform")]
    _step(name, step, renamings, deps, common, namespace, templates)
    return name + "_" + step, stem + ".h", namespace + "::" + new_class

def _header(name, template, substitutions, textual_hdrs, deps, common):
    """The library `name`, whose header is from a template."""
    _expand(
        name = name + "_sources",
        templates = [Label(":steps/templates/%s.h.in" % template)],
        outs = [name + ".h"],
        substitutions = substitutions,
        **common
    )
    cc_library(name = name, hdrs = [name + ".h"], textual_hdrs = textual_hdrs, deps = deps, **common)

def penstock_analysis(name, srcs, deps = [], copts = [], max_phases = None, row_functions = False, **kwargs):
    """Makes components of the function that `srcs` name in PENSTOCK_ANALYSIS.

    For the name `click_features`, pipelines depend on `:click_features`, whose header
    `click_features.h` has the task classes `AnalyzeClickFeatures` and `TransformClickFeatures`.
    The program `click_features_plan` prints the phases, and tests can link
    `:click_features_function`. The library `:click_features_sharded` has the functions
    `AnalyzeClickFeaturesInShards` and `TransformClickFeaturesInShards` in
    `click_features_sharded.h`.

    Args:
      name: Words of small letters and digits, joined by `_`. Each starts with a letter.
      srcs: The function's C++ sources.
      deps: What they need besides //runtime/analysis.
      copts: Compiler options for them.
      max_phases: For a sharded fit of a function that takes a Context, the most phases that it has.
      row_functions: Whether the function calls a RowFunction. The tasks that transform then get
        programs of their own, which have its code.
      **kwargs: Attributes for all targets: `visibility`, `testonly`, `tags` and the like.
    """
    words = name.split("_")
    if not all([word.isalnum() and word.islower() and word[0].isalpha() for word in words]):
        fail("the name of a penstock_analysis must be like 'click_features', not '%s'" % name)
    if max_phases != None and (type(max_phases) != "int" or not (0 <= max_phases and max_phases <= 100)):
        fail("max_phases must be an integer from 0 to 100, not %r" % max_phases)
    function = name + "_function"
    substitutions = {
        "@CLASS@": "".join([word.capitalize() for word in words]),
        "@STEM@": "/".join([part for part in [native.package_name(), name] if part]),
        "@WORDS@": " ".join(words),
    }

    cc_library(
        name = function,
        srcs = srcs,
        copts = copts,
        deps = [Label(":function")] + deps,
        # The libraries that call the function may come after it in a link.
        alwayslink = True,
        **kwargs
    )
    cc_binary(
        name = name + "_plan",
        deps = [function, Label(":internal_plan_main")],
        **kwargs
    )
    _step(name, "analyze", substitutions, [function, Label(":internal_analyze")], kwargs)
    library, header, task = Label(":transform"), "penstock/components/analysis/transform.h", "penstock::TransformData"
    if row_functions:
        library, header, task = _own_transform(name, "transform", "data", substitutions, kwargs, "penstock")
    transform = {"@TRANSFORM@": task, "@TRANSFORM_HEADER@": header}
    _header(name, "tasks", substitutions | transform, [], [name + "_analyze", library], kwargs)

    # These are built only for a pipeline that uses them.
    kwargs["tags"] = depset(kwargs.get("tags", []) + ["manual"]).to_list()
    _step(name, "scan", substitutions, [function, Label(":internal_rounds")], kwargs, "penstock::internal")
    _step(name, "merge", substitutions, [function, Label(":internal_rounds")], kwargs, "penstock::internal")
    native.genrule(
        name = name + "_rounds",
        # Pipelines need the same libraries, which `tools` would compile again.
        srcs = [name + "_plan"],
        outs = [name + "_rounds.inc"],
        cmd = "$(execpath %s_plan) --internal-rounds-for=%d >$@" % (name, -1 if max_phases == None else max_phases),
        **kwargs
    )
    libraries, header, task = [], "penstock/components/analysis/transform_shard.h", "penstock::internal::TransformShard"
    if row_functions:
        library, header, task = _own_transform(name, "steps/transform_shard", "shard", substitutions, kwargs, "penstock::internal")
        libraries = [library]
    transform = {"@TRANSFORM@": task, "@TRANSFORM_HEADER@": header}
    _header(
        name + "_sharded",
        "sharded",
        substitutions | transform,
        [name + "_rounds.inc"],
        [name + "_scan", name + "_merge", Label(":shards")] + libraries,
        kwargs,
    )

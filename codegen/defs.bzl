"""Bazel rules for components, pipelines and their images. See docs/reference/build.md."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//runtime/component/startup:defs.bzl", "quick_start")
load(":image.bzl", "HAS_PROGRAM", _penstock_image = "penstock_image")
load(":line_tables.bzl", "with_line_tables")
load(":precompiled.bzl", "with_precompiled")

penstock_image = _penstock_image

# Attributes that every target of one component gets.
_SHARED = ["compatible_with", "tags", "target_compatible_with", "testonly", "visibility"]

# Attributes of a pipeline program that its library gets too.
_FOR_LIBRARY = ["data", "defines", "includes", "linkopts", "local_defines", "target_compatible_with", "visibility"]

def _program_path(ctx):
    parts = [ctx.label.workspace_name or ctx.workspace_name, ctx.label.package, ctx.attr.program]
    return "/".join([part for part in parts if part])

def _generate_impl(ctx):
    children = {}
    for target, references in ctx.attr.children.items():
        files = target.files.to_list()
        if len(files) != 1:
            fail("the child %s must be one file" % target.label)
        for reference in json.decode(references):
            children[reference] = files[0].path

    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = [json.encode({
            "children": children,
            "file": ctx.file.spec.path,
            "include_prefix": ctx.attr.include_prefix or ctx.label.package,
            "is_types_file": ctx.attr.is_types_file,
            "namespace": ctx.attr.namespace,
            "on_host": ctx.attr.on_host,
            "out": ctx.outputs.outs[0].dirname,
            "program_path": _program_path(ctx) if ctx.attr.program else "",
            "stem": ctx.attr.stem,
            "types": ctx.attr.types,
        })],
        inputs = [ctx.file.spec] + ctx.files.children + ctx.files.imports,
        outputs = ctx.outputs.outs,
        mnemonic = "PenstockGenerate",
        progress_message = "Generating C++ from %{input}",
    )

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        # From a file to the JSON list of the references that it stands for.
        "children": attr.label_keyed_string_dict(allow_files = True),
        "imports": attr.label_list(allow_files = True),
        "include_prefix": attr.string(),
        "is_types_file": attr.bool(),
        "namespace": attr.string(),
        "on_host": attr.bool(),
        "outs": attr.output_list(),
        # A name and no label, since the program is built from the generated files.
        "program": attr.string(),
        "spec": attr.label(allow_single_file = True, mandatory = True),
        "stem": attr.string(),
        "types": attr.string_dict(),
        # Pipeline programs link the same libraries, which an "exec" tool would compile again.
        "_generator": attr.label(default = Label("//codegen:rule_main"), executable = True, cfg = "target"),
    },
)

def _references_by_file(children):
    references = {}
    for reference, file in children.items():
        references.setdefault(native.package_relative_label(file), []).append(reference)
    return {file: json.encode(names) for file, names in references.items()}

def _imported_files(imports):
    """Returns labels for the files of `imports`, which names files or penstock_types rules."""
    labels = [native.package_relative_label(item) for item in imports]
    return [label if label.name.endswith((".yaml", ".yml", ".json")) else label.relative(":" + label.name + "_files") for label in labels]

def penstock_types(name, spec, imports = [], include_prefix = None, **kwargs):
    """Makes a file of types available to the `imports` of other rules.

    A component's headers have the types that its ports use. For other code there are the library
    `name`, with `<name>.h` for pipelines, and `<name>_body`, with `<name>.body.h` for plain structs.

    Args:
      name: The name of the library and of its header.
      spec: A file of types.
      imports: The penstock_types rules, or the files, that it imports.
      include_prefix: The folder by which its headers are included, if not that of its package.
      **kwargs: Common attributes, such as `visibility`.
    """
    if "/" in name:
        fail("the name of a penstock_types cannot hold '/': " + name)
    files = _imported_files(imports)
    native.filegroup(name = name + "_files", srcs = [spec] + files, **kwargs)
    _generate(
        name = name + "_generated",
        spec = spec,
        outs = [name + ".h", name + ".body.h"],
        stem = name,
        imports = files,
        is_types_file = True,
        **kwargs
    )
    for suffix, header, deps in [("", ".h", "binding_deps"), ("_body", ".body.h", "body_deps")]:
        cc_library(
            name = name + suffix,
            hdrs = [name + header],
            include_prefix = include_prefix,
            deps = [Label("//codegen:" + deps)],
            **kwargs
        )

def penstock_component(
        name,
        spec,
        srcs = [],
        deps = [],
        copts = [],
        on_host = False,
        namespace = "",
        types = {},
        children = {},
        include_prefix = None,
        imports = [],
        **kwargs):
    """Makes the library `name`, whose header `<name>.h` has a component's task class.

    Tests that depend on //tools/testing may also include its header `<name>.stub.h`.

    With `srcs` there are also the library `<name>_body`, whose header is `<name>.body.h`, and the
    binary `<name>_program`, which a pipeline gets as data and never links.

    Args:
      name: The name of the library and of its header.
      spec: A component.yaml, or compiled IR.
      srcs: The C++ body of a spec that has no `implementation`.
      deps: What the body depends on.
      copts: Compiler options for the body.
      on_host: Whether a local run may start the component's command outside a container.
      namespace: The C++ namespace of the generated code.
      types: From "NAME", "inputs.NAME" or "outputs.NAME" to a type that replaces the spec's.
      children: From the url, name or digest of a graph's child to the label of its file.
      include_prefix: The folder by which its headers are included, if not that of its package.
      imports: The penstock_types rules, or the files, that the spec imports.
      **kwargs: Common attributes, such as `visibility`, and further ones of the body's cc_library.
    """
    if "/" in name:
        fail("the name of a penstock_component cannot hold '/': " + name)
    shared = {key: kwargs.pop(key) for key in _SHARED if key in kwargs}
    if not srcs and (deps or copts):
        fail("'%s' has deps or copts, which are for a body in C++, but no srcs" % name)
    program = name + "_program" if srcs else ""
    test_headers = [name + ".stub.h"] + ([name + ".body.h"] if srcs else [])

    _generate(
        name = name + "_generated",
        spec = spec,
        outs = [name + ".h"] + test_headers + ([name + ".main.cc"] if srcs else []),
        stem = name,
        include_prefix = include_prefix,
        program = program,
        on_host = on_host,
        namespace = namespace,
        types = types,
        children = _references_by_file(children),
        imports = _imported_files(imports),
        **shared
    )
    if srcs:
        body_deps = [Label("//codegen:body_deps")]
        cc_library(
            name = name + "_body",
            hdrs = [name + ".body.h"] + kwargs.pop("hdrs", []),
            include_prefix = include_prefix,
            **with_line_tables(with_precompiled("body", srcs, copts, body_deps + deps, shared | kwargs))
        )
        quick_start(name = name + "_quick_start", body = name + "_body", **shared)
        cc_binary(
            name = program,
            **with_precompiled("body", [name + ".main.cc"], copts, [name + "_body"] + body_deps + [name + "_quick_start"], shared)
        )
    cc_library(
        name = name,
        # What the tests' headers include comes with //tools/testing, so that pipelines need not link it.
        hdrs = [name + ".h"] + test_headers,
        features = ["-parse_headers"] + (kwargs.pop("features", []) if not srcs else []),
        include_prefix = include_prefix,
        deps = [Label("//codegen:binding_deps")],
        **(shared | ({"data": [program], "tags": shared.get("tags", []) + [HAS_PROGRAM]} if srcs else kwargs))
    )

def penstock_pipeline(name, srcs, deps = [], copts = [], **kwargs):
    """Makes a program that compiles and runs the pipeline that `srcs` name in PENSTOCK_PIPELINE.

    For tests there is also `<name>_library`, which has the same sources and no main().

    Args:
      name: The name of the program.
      srcs: Its C++ sources.
      deps: The components that it uses, and any other libraries.
      copts: Further flags. The sources only describe a graph, so by default they are not optimised.
      **kwargs: Further attributes of the cc_binary.
    """
    copts = ["-O0", "-U_FORTIFY_SOURCE"] + copts
    deps = [Label("//codegen:binding_deps")] + deps
    cc_library(
        name = name + "_library",
        testonly = True,
        linkstatic = True,
        # Built only for a test that needs it.
        tags = ["manual"],
        **with_precompiled("pipeline", srcs, copts, deps, {key: kwargs[key] for key in _FOR_LIBRARY if key in kwargs})
    )
    cc_binary(
        name = name,
        **with_precompiled("pipeline", srcs, copts, [Label("//tools/cli:pipeline_main")] + deps, kwargs)
    )

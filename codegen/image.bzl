"""The rule for images of C++ components. See docs/reference/build.md."""

load("@penstock_settings//:cc.bzl", "CcInfo")

visibility("private")

# Marks the library of a component whose one `data` is its program.
HAS_PROGRAM = "penstock_has_program"

_ComponentsInfo = provider(
    "The C++ components that a target depends on.",
    fields = {"components": "A depset of structs: label, program and runfiles."},
)

_EDGES = ["deps", "implementation_deps"]

def _components_impl(target, ctx):
    own = []
    if HAS_PROGRAM in ctx.rule.attr.tags:
        program = ctx.rule.attr.data[0][DefaultInfo]
        own.append(struct(
            label = target.label,
            program = program.files_to_run.executable,
            runfiles = program.default_runfiles.files,
        ))
    below = [dep for edge in _EDGES for dep in getattr(ctx.rule.attr, edge, [])]
    return [_ComponentsInfo(components = _union(below, own))]

_components = aspect(implementation = _components_impl, attr_aspects = _EDGES)

def _union(targets, own = []):
    return depset(own, transitive = [target[_ComponentsInfo].components for target in targets if _ComponentsInfo in target])

def _components_by_name(ctx):
    targets = ctx.attr.components + ([ctx.attr.pipeline] if ctx.attr.pipeline else [])
    components = {}
    for component in _union(targets).to_list():
        other = components.setdefault(component.label.name, component)
        if other.label != component.label:
            fail("%s and %s would be the same program in the image; rename one" % (other.label, component.label))
    if not components:
        fail("%s needs a `pipeline` or `components` with a body in C++" % ctx.label)
    return components

def _runfile_path(ctx, file):
    path = file.short_path
    return path.removeprefix("../") if path.startswith("../") else ctx.workspace_name + "/" + path

def _is_linked_library(file):
    return file.short_path.startswith("_solib_")

def _files_by_path(ctx, components, survey):
    files = {}
    libraries = "penstock/lib/" if survey else "usr/lib64/"
    for name, component in components.items():
        path = "penstock/bin/" + name
        files[path] = _adapted(ctx, name, component.program, survey) if survey else component.program
        for file in component.runfiles.to_list():
            if _is_linked_library(file):
                other = files.setdefault(libraries + file.basename, file)
                if other != file:
                    fail("%s and %s would be the same library in the image" % (other.path, file.path))
            elif file != component.program:
                files["%s.runfiles/%s" % (path, _runfile_path(ctx, file))] = file
    return files

def _part(ctx, name):
    return ctx.actions.declare_file("%s.parts/%s" % (ctx.label.name, name))

def _act(ctx, action, request, inputs, outputs, message, **kwargs):
    request_file = _part(ctx, "requests/%s-%s.json" % (action, outputs[0].basename))
    ctx.actions.write(request_file, json.encode(request))
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = [action, request_file.path],
        inputs = inputs + [request_file],
        outputs = outputs,
        mnemonic = "PenstockImage" + action.capitalize(),
        progress_message = message + " of %{label}",
        **kwargs
    )

def _layer(ctx, name, request, inputs):
    outputs = {"digests": _part(ctx, name + ".digests.json"), "layer": _part(ctx, name + ".tar.gz")}
    _act(ctx, name, request | _paths(outputs), inputs, outputs.values(), "Packing the " + name)
    return outputs

def _paths(files):
    return {key: file.path for key, file in files.items()}

def _base_path(ctx):
    """Returns the tar file or the folder of the base's OCI layout."""
    if len(ctx.files.base) == 1:
        return ctx.files.base[0].path
    folders = [file.dirname for file in ctx.files.base if file.basename == "index.json"]
    if len(folders) != 1:
        fail("the `base` of %s must be one tar file or folder, or the files of one OCI layout" % ctx.label)
    return folders[0]

def _survey(ctx):
    """Returns a file that says what the base has. No edit of a component makes it again."""
    files = {"environment": ctx.file._environment, "out": _part(ctx, "survey.json")}
    request = _paths(files) | {"base": _base_path(ctx)}
    _act(ctx, "survey", request, [files["environment"]] + ctx.files.base, [files["out"]], "Reading the base")
    return files["out"]

def _adapted(ctx, name, program, survey):
    inputs = {"environment": ctx.file._environment, "program": program, "survey": survey}
    copy = _part(ctx, "bin/" + name)
    _act(ctx, "adapt", _paths(inputs) | {"out": copy.path}, inputs.values(), [copy], "Adapting a program")
    return copy

def _libraries_layer(ctx, programs, shipped, survey):
    # The layer depends on this list and not on the programs, so most edits do not pack it again.
    names = _part(ctx, "libraries.json")
    environment = ctx.file._environment
    request = {
        "environment": environment.path,
        "out": names.path,
        "programs": [file.path for file in programs],
        "shipped": [file.path for file in shipped],
    }
    _act(ctx, "list", request, [environment] + programs + shipped, [names], "Listing the libraries")
    inputs = {"environment": environment, "list": names} | ({"survey": survey} if survey else {})
    return _layer(ctx, "libraries", _paths(inputs), inputs.values())

# Neither a valid reference nor the path of a runfile in the workspace needs more quoting.
_WRITE_SCRIPT = r"""cat >"$1" <<END
#!/bin/sh
runfiles="\$0.runfiles"
[ -d "\$runfiles" ] || runfiles="\$RUNFILES_DIR"
RUNFILES_DIR="\$runfiles" exec "\$runfiles"/'$3' '--built-with-image=$(cat "$2")' "\$runfiles"/'$4' "\$@"
END
"""

def _bind_pipeline(ctx, reference, archive):
    """A script that starts the pipeline's program, which so needs no second link."""
    script = ctx.actions.declare_file(ctx.label.name)
    pipeline = ctx.attr.pipeline[DefaultInfo]
    ctx.actions.run_shell(
        command = _WRITE_SCRIPT,
        arguments = [script.path, reference.path, _runfile_path(ctx, ctx.executable.pipeline), _runfile_path(ctx, archive)],
        inputs = [reference],
        # The program prefers its own folder of runfiles, so that must not be stale.
        tools = [pipeline.files_to_run],
        outputs = [script],
        mnemonic = "PenstockImageScript",
        use_default_shell_env = True,
    )
    return script, pipeline.default_runfiles.merge(ctx.runfiles([archive]))

def _image_impl(ctx):
    components = _components_by_name(ctx)
    survey = _survey(ctx) if ctx.attr.base else None
    files = _files_by_path(ctx, components, survey)
    layers = [
        _libraries_layer(
            ctx,
            programs = [component.program for component in components.values()],
            shipped = [file for file in files.values() if _is_linked_library(file)],
            survey = survey,
        ),
        _layer(ctx, "programs", {"files": _paths(files)}, files.values()),
    ]
    outputs = {"archive": ctx.outputs.archive, "reference": ctx.outputs.reference}
    request = _paths(outputs) | {"layers": [_paths(layer) for layer in layers], "repository": ctx.attr.repository}
    _act(
        ctx,
        "archive",
        request | ({"base": _base_path(ctx)} if survey else {}),
        [file for layer in layers for file in layer.values()] + ctx.files.base,
        outputs.values(),
        "Writing the archive",
        # It is quick, and a cache would get another copy of the libraries with each edit.
        execution_requirements = {"no-cache": ""},
    )
    if not ctx.attr.pipeline:
        return [DefaultInfo(files = depset(outputs.values()))]
    script, runfiles = _bind_pipeline(ctx, ctx.outputs.reference, ctx.outputs.archive)
    return [DefaultInfo(executable = script, files = depset(outputs.values()), runfiles = runfiles)]

_ATTRIBUTES = {
    "archive": attr.output(),
    "base": attr.label(allow_files = True),
    "components": attr.label_list(aspects = [_components], providers = [CcInfo]),
    "pipeline": attr.label(aspects = [_components], executable = True, cfg = "target"),
    "reference": attr.output(),
    "repository": attr.string(),
    "_environment": attr.label(default = Label("@penstock_environment//:environment.json"), allow_single_file = True),
    # Pipeline programs link the same libraries, which an "exec" tool would compile again.
    "_tool": attr.label(default = Label("//tools/image:rule_main"), executable = True, cfg = "target"),
}

_image = rule(implementation = _image_impl, attrs = _ATTRIBUTES)
_pipeline_image = rule(implementation = _image_impl, attrs = _ATTRIBUTES, executable = True)

def penstock_image(name, repository, pipeline = None, components = [], base = None, tags = [], **kwargs):
    """Makes the OCI archive `<name>.tar`, and `<name>.reference`, which names it by digest.

    With a `pipeline`, `name` runs that program with this image for its C++ components.

    Args:
      name: The name of the target. Wildcards such as `//...` leave it out.
      repository: Where the image will be pushed, such as "registry.example/team/sweep".
      pipeline: A penstock_pipeline. The image gets all the C++ components that it depends on.
      components: Further penstock_components, or libraries that depend on some.
      base: An image to build on, in the OCI layout: a tar file, a folder, or the folder's files.
      tags: Further tags.
      **kwargs: Common attributes, such as `visibility`.
    """
    (_pipeline_image if pipeline else _image)(
        name = name,
        archive = name + ".tar",
        base = base,
        components = components,
        pipeline = pipeline,
        reference = name + ".reference",
        repository = repository,
        tags = depset(tags + ["manual"]).to_list(),
        **kwargs
    )

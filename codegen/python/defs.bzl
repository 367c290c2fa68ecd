"""The rule for a step that is written with Kubeflow's Python SDK."""

load("//codegen:defs.bzl", "penstock_component")

def _compile_impl(ctx):
    python = ctx.executable.python
    interpreter = python.path if python else ctx.var.get("PENSTOCK_PYTHON", "python3")
    ctx.actions.run_shell(
        command = 'exec "$@"',
        arguments = [interpreter, ctx.file._script.path, ctx.file.src.path, ctx.attr.function, ctx.outputs.out.path],
        inputs = [ctx.file._script, ctx.file.src] + ctx.files.modules,
        tools = [ctx.attr.python[DefaultInfo].files_to_run] if python else [],
        outputs = [ctx.outputs.out],
        mnemonic = "PenstockPython",
        progress_message = "Compiling the Python of %{label}",
        use_default_shell_env = True,
    )

_compile = rule(
    implementation = _compile_impl,
    attrs = {
        "function": attr.string(),
        "modules": attr.label_list(allow_files = True),
        "out": attr.output(),
        "python": attr.label(allow_files = True, executable = True, cfg = "exec"),
        "src": attr.label(allow_single_file = [".py"], mandatory = True),
        "_script": attr.label(default = Label(":compile.py"), allow_single_file = True),
    },
)

def penstock_python_component(name, src, function = None, modules = [], python = None, **kwargs):
    """Is like penstock_component, for a component or a pipeline that is written in Python.

    The build compiles it with an interpreter that has the package kfp. That is `python`, or else the
    one that `--define=PENSTOCK_PYTHON=PATH` names, or else python3. Bazel notices an upgrade of
    kfp only in the first case.

    Args:
      name: The name of the library and of its header.
      src: A Python file.
      function: The name of the component or the pipeline in it, if that is not `name`.
      modules: The files that it imports from its own folder.
      python: An executable target that takes the arguments of an interpreter.
      **kwargs: Further attributes of penstock_component, such as `on_host`.
    """
    _compile(
        name = name + "_compiled",
        src = src,
        function = function or name,
        modules = modules,
        python = python,
        out = name + ".ir.yaml",
        **{key: kwargs[key] for key in ["compatible_with", "tags", "target_compatible_with", "testonly"] if key in kwargs}
    )
    penstock_component(name = name, spec = name + ".ir.yaml", **kwargs)

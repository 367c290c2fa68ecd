"""Puts a file where compiled code can find it, whatever name Bazel gives to Penstock's repository."""

visibility("private")

def _fixed_runfile_impl(ctx):
    return [DefaultInfo(runfiles = ctx.runfiles(root_symlinks = {ctx.attr.path: ctx.file.src}))]

fixed_runfile = rule(
    implementation = _fixed_runfile_impl,
    doc = "A target for `data`.",
    attrs = {
        "path": attr.string(doc = "Its place, from the top of the runfiles."),
        "src": attr.label(allow_single_file = True),
    },
)

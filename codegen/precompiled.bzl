"""Lets users' pipelines and bodies use Penstock's headers in precompiled form."""

load("//third_party/precompiled:defs.bzl", "USE_PRECOMPILED")

visibility("private")

# A precompiled header is made once, so it serves only targets that compile as it was compiled.
_CHANGES_COMPILATION = ["cxxopts", "defines", "features", "local_defines", "toolchains"]

def _is_plain(srcs, copts, attributes):
    if type(srcs) != "list" or type(copts) != "list" or any([key in attributes for key in _CHANGES_COMPILATION]):
        return False
    only_harmless = all([flag.startswith(("-W", "-g")) or flag in ["-O0", "-U_FORTIFY_SOURCE"] for flag in copts])
    return only_harmless and all([str(file).endswith((".cc", ".cpp", ".h")) for file in srcs])

def with_precompiled(header, srcs, copts, deps, attributes):
    """Returns the attributes of a C++ target, with the precompiled header added if it fits.

    Args:
      header: "pipeline" or "body". codegen/BUILD has both.
      srcs: The target's sources.
      copts: Its flags.
      deps: Its dependencies.
      attributes: Its other attributes.

    Returns:
      A dictionary of all attributes but the name.
    """
    attributes = attributes | {"copts": copts, "deps": deps, "srcs": srcs}
    if not _is_plain(srcs, copts, attributes):
        return attributes
    label = Label(":precompiled_" + header + ("_unoptimized" if "-O0" in copts else ""))
    return attributes | {"copts": copts + [USE_PRECOMPILED], "deps": deps + [label], "toolchains": [label]}

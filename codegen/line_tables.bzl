"""Gives a component's own sources line numbers, so that a debugger names the line of a crash."""

visibility("private")

def _line_tables_impl(ctx):
    # A target's flags come last, and so would replace a level that the whole build has chosen.
    flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts
    is_chosen = ctx.var["COMPILATION_MODE"] == "dbg" or any([flag.startswith("-g") for flag in flags])
    return [platform_common.TemplateVariableInfo({"LINE_TABLES": "" if is_chosen else "-g1"})]

line_tables = rule(
    implementation = _line_tables_impl,
    doc = "Defines $(LINE_TABLES), the flag for line numbers. It is empty if the build has chosen a level of its own.",
    fragments = ["cpp"],
)

def with_line_tables(attributes):
    """Returns the attributes of a C++ target, with the flag put before its own `copts`."""
    return attributes | {
        "copts": ["$(LINE_TABLES)"] + attributes["copts"],
        "toolchains": attributes.get("toolchains", []) + [Label(":line_tables")],
    }

# aspects.bzl serves tools/lint and tools/compile_commands.

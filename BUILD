# The layers of Penstock. A target that is not public names the layers that may depend on it:
#
#   tools, components --> codegen --> compiler --> sdk --> sdk/base
#                    \--> runtime --> compiler/ir, compiler/diagnostics, sdk/base

package_group(
    name = "above_runtime",
    packages = [
        "//components/...",
        "//tests/...",
        "//tools/...",
    ],
)

package_group(
    name = "above_compiler",
    includes = [":above_runtime"],
    packages = ["//codegen/..."],
)

package_group(
    name = "above_sdk",
    includes = [":above_compiler"],
    packages = [
        "//compiler",
        "//compiler/lowering",
        "//compiler/passes",
        "//compiler/plan",
        "//compiler/spec/...",
    ],
)

package_group(
    name = "above_ir",
    includes = [":above_sdk"],
    packages = [
        "//compiler/ir/...",
        "//runtime/client/...",
        "//runtime/runner/...",
    ],
)

exports_files(
    [".clang-tidy"],
    visibility = ["//tools/dev:__pkg__"],
)

# The layers of Penstock. A target that is not public names the layers that may depend on it:
#
#   tools, components --> codegen --> compiler --> sdk
#                    \--> runtime --> compiler/ir, compiler/diagnostics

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
        "//compiler/internal/...",
        "//compiler/spec/...",
    ],
)

package_group(
    name = "above_ir",
    includes = [":above_sdk"],
    packages = [
        "//compiler/ir/...",
        "//runtime/analysis/...",
        "//runtime/client/...",
        "//runtime/component/...",
        "//runtime/runner/...",
    ],
)

exports_files(
    [".clang-tidy"],
    visibility = ["//tools/clang_tidy:__pkg__"],
)

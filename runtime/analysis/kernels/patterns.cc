// Regular expressions.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/text_function.h"
#include "penstock/sdk/base/status.h"
#include "re2/re2.h"

namespace penstock::analysis::internal {
namespace {

using Text = std::string_view;

absl::StatusOr<std::shared_ptr<const RE2>> Compile(Text pattern) {
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (compiled->ok()) return compiled;
  return absl::InvalidArgumentError(
      absl::StrCat("the pattern is not valid: ", compiled->error()));
}

absl::StatusOr<Kernel> Matches(const KernelCall& call) {
  Decoder parameters(call.parameters);
  PENSTOCK_ASSIGN_OR_RETURN(const auto pattern, Compile(parameters.GetText()));
  if (!parameters.Done()) return BadCall();
  return TextKernel<uint8_t>(call, [pattern](Text text, TextArena&) {
    return RE2::PartialMatch(text, *pattern);
  });
}

absl::StatusOr<Kernel> Extract(const KernelCall& call) {
  Decoder parameters(call.parameters);
  PENSTOCK_ASSIGN_OR_RETURN(const auto pattern, Compile(parameters.GetText()));
  if (!parameters.Done()) return BadCall();
  const int group = std::min(1, pattern->NumberOfCapturingGroups());
  return TextKernel<Text>(
      call, [pattern, group](Text text, TextArena&) -> std::optional<Text> {
        // RE2 marks a group that took no part by a null pointer, which empty
        // text can also have.
        if (text.empty()) text = "";
        re2::StringPiece groups[2];  // Before 2023 it is no string_view.
        if (!pattern->Match(text, 0, text.size(), RE2::UNANCHORED, groups,
                            group + 1) ||
            !groups[group].data())
          return std::nullopt;
        return Text(groups[group].data(), groups[group].size());
      });
}

absl::StatusOr<Kernel> ReplaceMatches(const KernelCall& call) {
  Decoder parameters(call.parameters);
  PENSTOCK_ASSIGN_OR_RETURN(const auto pattern, Compile(parameters.GetText()));
  const std::string rewrite(parameters.GetText());
  if (!parameters.Done()) return BadCall();
  if (std::string error; !pattern->CheckRewriteString(rewrite, &error)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the rewrite is not valid: ", error));
  }
  return TextKernel<Text>(
      call, [pattern, rewrite](Text text, TextArena& arena) {
        std::string result(text);
        return RE2::GlobalReplace(&result, *pattern, rewrite) > 0
                   ? arena.Copy(result)
                   : text;
      });
}

}  // namespace

void AddPatternKernels(KernelRegistry& kernels) {
  kernels["Matches"] = Matches;
  kernels["Extract"] = Extract;
  kernels["ReplaceMatches"] = ReplaceMatches;
}

}  // namespace penstock::analysis::internal

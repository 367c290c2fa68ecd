// Writes a file for each part of a split.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {

std::string PathOfPart(const std::string& pattern, const std::string& part) {
  return absl::StrReplaceAll(pattern, {{kPartPlaceholder, part}});
}

absl::StatusOr<std::vector<int64_t>> TransformParts(
    const FittedTransform& fitted, const Dataset& input,
    const std::string& pattern, const TransformOptions& options) {
  using ::penstock::internal::At;
  if (fitted.parts().empty()) {
    return absl::InvalidArgumentError(
        "the transform has no parts, since its function calls no SplitRows()");
  }
  if (!absl::StrContains(pattern, kPartPlaceholder))
    return At(pattern, absl::InvalidArgumentError("it needs {part} in it"));
  const auto first = input.internal_source().TakeStamp();
  PENSTOCK_RETURN_IF_ERROR(At(input.name(), first.status()));

  std::vector<int64_t> rows;
  for (const std::string& part : fitted.parts()) {
    const auto now = input.internal_source().TakeStamp();
    if (!now.ok() || now->value != first->value) {
      return At(input.name(),
                absl::AbortedError("it changed between two parts; they must "
                                   "not be written into it"));
    }
    PENSTOCK_ASSIGN_OR_RETURN(const FittedTransform selected,
                              fitted.Select({.part = part}));
    PENSTOCK_ASSIGN_OR_RETURN(
        rows.emplace_back(),
        TransformFile(selected, input, PathOfPart(pattern, part), options));
  }
  return rows;
}

}  // namespace penstock::analysis

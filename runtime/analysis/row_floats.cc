// Copies the results of a Row into an array of floats.

#include <cstddef>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/evaluation/narrowing.h"
#include "penstock/runtime/analysis/floats.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {

absl::Status FloatColumns::Fill(const Row& row, std::span<float> floats) const {
  if (floats.size() != names_.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a row has ", names_.size(), " floats, not ", floats.size()));
  }
  if (!row.has_results_ || !row.Owns(fitted_)) return row.WhyUnread(fitted_);
  const std::span<const Field> outputs = fitted_.outputs();
  float* next = floats.data();
  for (size_t i = 0; i < outputs.size(); ++i) {
    PENSTOCK_RETURN_IF_ERROR(
        internal::Narrow(outputs[i], row.ResultCells(i), next, /*stride=*/0));
    next += internal::FloatsIn(outputs[i]);
  }
  return absl::OkStatus();
}

}  // namespace penstock::analysis

#include "penstock/runtime/analysis/validate.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/checking/comparison.h"
#include "penstock/runtime/analysis/checking/survey.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

// In the order of Fault. All but the first are faults of a column.
constexpr std::string_view kFaultNames[] = {"empty",   "lost",  "type", "nulls",
                                            "unknown", "range", "drift"};

absl::Status CheckLimits(const ValidateOptions& options) {
  const std::pair<std::string_view, double> shares[] = {
      {"the limit for a change in nulls", options.max_null_change},
      {"the limit for unknown tokens", options.max_unknown},
      {"the limit for values out of range", options.max_out_of_range},
      {"the limit for drift", options.max_drift},
      {"the significance", options.significance}};
  for (const auto& [what, share] : shares) {
    if (share >= 0 && share <= 1) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(what, " is ", share, ", but must be from 0 to 1"));
  }
  return absl::OkStatus();
}

// A mistyped entry would ignore nothing, and so is an error.
absl::Status CheckIgnored(std::span<const internal::TrainedInput> inputs,
                          const std::vector<std::string>& ignore) {
  const auto faults = std::span(kFaultNames).subspan(1);
  std::vector<std::string> columns;
  for (const auto& input : inputs) columns.push_back(input.field.name);
  for (const std::string& entry : ignore) {
    if (std::ranges::count(columns, entry) > 0) continue;
    const size_t colon = entry.rfind(':');
    const std::string column = entry.substr(0, colon);
    std::string why;
    if (std::ranges::count(columns, column) == 0) {
      const std::string hint = DidYouMean(column, columns);
      why = absl::StrCat("the transform has no such input",
                         hint.empty() ? "" : "; ", hint);
    } else if (std::ranges::count(faults, entry.substr(colon + 1)) == 0) {
      why = absl::StrCat("the faults are ", absl::StrJoin(faults, ", "));
    } else {
      continue;
    }
    return absl::InvalidArgumentError(
        absl::StrCat("cannot ignore ", Quoted(entry), ": ", why));
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view ToString(Fault fault) {
  return kFaultNames[static_cast<size_t>(fault)];
}

std::span<const Finding> Validation::findings() const {
  return comparison_->findings;
}

int64_t Validation::rows() const { return comparison_->rows; }

absl::StatusOr<Validation> Validate(const FittedTransform& fitted,
                                    const std::vector<Dataset>& datasets,
                                    const ValidateOptions& options) {
  PENSTOCK_RETURN_IF_ERROR(CheckLimits(options));
  if (fitted.internal_fitted().profile.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the transform has no profile to compare data with: ",
                     internal::WhyNoProfile(fitted)));
  }
  PENSTOCK_ASSIGN_OR_RETURN(auto inputs, internal::TrainedInputs(fitted));
  PENSTOCK_RETURN_IF_ERROR(CheckIgnored(inputs, options.ignore));
  const auto is_ignored = [&](const std::string& entry) {
    return std::ranges::count(options.ignore, entry) > 0;
  };
  std::erase_if(inputs, [&](const internal::TrainedInput& input) {
    return is_ignored(input.field.name);
  });
  PENSTOCK_ASSIGN_OR_RETURN(
      const internal::Survey survey,
      TakeSurvey(inputs, fitted.internal_fitted().conventions, datasets,
                 options));

  auto result = std::make_shared<internal::Comparison>();
  for (const Dataset& dataset : datasets)
    result->data.push_back(dataset.name());
  result->rows = survey.rows;
  if (survey.rows == 0)
    result->findings.push_back({"", Fault::kEmpty, "the data has no rows"});
  // The columns share the chance of a false alarm.
  ValidateOptions for_each = options;
  if (options.significance < 1 && !inputs.empty())
    for_each.significance /= static_cast<double>(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::vector<Finding>& findings =
        result->columns
            .emplace_back(Compare(inputs[i], survey.columns[i], for_each))
            .findings;
    std::erase_if(findings, [&](const Finding& finding) {
      return is_ignored(
          absl::StrCat(finding.column, ":", ToString(finding.fault)));
    });
    result->findings.insert(result->findings.end(), findings.begin(),
                            findings.end());
  }
  return Validation(std::move(result));
}

}  // namespace penstock::analysis

#include "penstock/runtime/analysis/validate.h"

#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/components/analysis/validate.body.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock {
namespace {

analysis::ValidateOptions OptionsOf(const ValidateDataArgs& in) {
  const analysis::ValidateOptions usual;
  return {
      .max_null_change = in.max_null_change.value_or(usual.max_null_change),
      .max_unknown = in.max_unknown.value_or(usual.max_unknown),
      .max_out_of_range = in.max_out_of_range.value_or(usual.max_out_of_range),
      .max_drift = in.max_drift.value_or(usual.max_drift),
      .significance = in.significance.value_or(usual.significance),
      .ignore = in.ignore.value_or(usual.ignore)};
}

}  // namespace

absl::Status RunValidateData(const ValidateDataArgs& in,
                             ValidateDataResults& out) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto fitted,
                            analysis::FittedTransform::Load(in.fitted.path));
  PENSTOCK_ASSIGN_OR_RETURN(const auto files,
                            analysis::internal::DatasetsOf(
                                in.data, analysis::internal::Reading::Of(in)));
  PENSTOCK_ASSIGN_OR_RETURN(const analysis::Validation result,
                            Validate(fitted, files, OptionsOf(in)));
  const std::string text = result.ToText();
  std::cerr << text;
  out.passed = result.passed();
  out.summary = text;
  PENSTOCK_RETURN_IF_ERROR(
      internal::ReplaceFile(out.page.path, result.ToHtml()));
  return internal::ReplaceFile(out.details.path, result.ToJson());
}

}  // namespace penstock

// Reads new data for a validation. A column that cannot be read does not keep
// the others from being counted.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_SURVEY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_SURVEY_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/checking/tally.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/validate.h"

namespace penstock::analysis::internal {

struct SurveyedColumn {
  // This covers the files in which the column could be read.
  Tally tally;
  // The first error of the others: NotFound if the column is lost, and
  // InvalidArgument if it has another type.
  absl::Status error;
};

struct Survey {
  int64_t rows = 0;
  // There is one for each input, in the same order.
  std::vector<SurveyedColumn> columns;
};

// Reads as a transform with these conventions does.
absl::StatusOr<Survey> TakeSurvey(std::span<const TrainedInput> inputs,
                                  const Conventions& conventions,
                                  std::span<const Dataset> datasets,
                                  const ValidateOptions& options);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_SURVEY_H_

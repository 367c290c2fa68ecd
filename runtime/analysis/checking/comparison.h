// The result of a validation, which its text, JSON and page all show.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CHECKING_COMPARISON_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CHECKING_COMPARISON_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/checking/chance.h"
#include "penstock/runtime/analysis/checking/survey.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/profiling/extent.h"
#include "penstock/runtime/analysis/profiling/profile.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/runtime/analysis/validate.h"

namespace penstock::analysis::internal {

// A bin or a token, with its share of the values on each side.
struct Bar {
  std::string label;
  Shares shares;
};

struct ComparedColumn {
  Field field;
  std::optional<InputProfile> training;
  Extent now;
  // These are set if there is a profile, and each side has values.
  std::vector<Bar> bars;
  std::optional<double> drift;
  std::vector<Finding> findings;
};

struct Comparison {
  // The names of the datasets.
  std::vector<std::string> data;
  int64_t rows = 0;
  std::vector<ComparedColumn> columns;
  // Those of the whole data, and then those of each column.
  std::vector<Finding> findings;
};

// Runs every check, and ignores none. The options' `significance` is that of
// one column.
ComparedColumn Compare(const TrainedInput& input, const SurveyedColumn& column,
                       const ValidateOptions& options);

// Returns the exact part of a profile, to show beside that of new data. One
// with no range counts as having no values.
inline Extent ExtentOf(const InputProfile& profile) {
  return {profile.rows, profile.null_rows,
          profile.has_range() ? profile.values : 0, profile.low, profile.high};
}

// Such as "2 faults in 100 rows and 5 columns".
std::string Verdict(const Comparison& comparison);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CHECKING_COMPARISON_H_

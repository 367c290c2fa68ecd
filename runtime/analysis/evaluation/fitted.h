#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/evaluation/cross_fitting.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The content of a FittedTransform.
struct Fitted {
  // The output columns. Their graphs hold only inputs, constants and mappers.
  std::vector<Named> columns;
  // What Outputs::Keep() stored. Each node is a constant.
  std::vector<Named> kept;
  std::vector<std::string> warnings;
  Conventions conventions;
  // Unless this is kTraining, the program computes new rows.
  RowOrigin origin = RowOrigin::kUntold;
  // What EncodeProfiles() gave. It is empty if the fit kept no profile.
  std::string profile;

  // The program computes `columns`, in their order.
  std::shared_ptr<const Program> program;
  std::vector<Field> outputs;
  // Whether `origin` changes the results.
  bool cross_fitted = false;
};

// Fills in the members from `program` on, and wraps the result.
absl::StatusOr<FittedTransform> Complete(Fitted fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

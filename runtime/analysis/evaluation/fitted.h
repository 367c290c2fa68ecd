#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The content of a FittedTransform.
struct Fitted {
  // Of inputs, constants and mappers only.
  std::vector<Named> columns;
  // Constants.
  std::vector<Named> kept;
  std::vector<std::string> warnings;

  // It has a root for each of `columns`.
  std::shared_ptr<const Program> program;
  std::vector<Field> outputs;
};

// Adds `program` and `outputs`.
absl::StatusOr<FittedTransform> Complete(Fitted fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

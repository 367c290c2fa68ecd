#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/evaluation/cross_fitting.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/evaluation/sieve.h"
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

  RowRules rows;
  // The name of one of `rows.parts`, or empty for the rows of all parts.
  std::string chosen_part;

  // Returns the conditions that drop rows when the transform is applied.
  std::vector<NodePtr> Conditions() const;

  // The program's first results are `columns`, in their order.
  std::shared_ptr<const Program> program;
  // This runs Conditions() and has the program's inputs. It is null if there
  // are no conditions.
  std::shared_ptr<const Sieve> sieve;
  std::vector<Field> outputs;
  // Whether `origin` changes the results.
  bool cross_fitted = false;
};

// Fills in the members from `program` on, and wraps the result.
absl::StatusOr<FittedTransform> Complete(Fitted fitted);

// Returns the end of a message about a missing input, which says what to select
// so that it is not needed. It is empty if every output needs the input.
std::string HowToDoWithout(const Fitted& fitted, std::string_view input);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_FITTED_H_

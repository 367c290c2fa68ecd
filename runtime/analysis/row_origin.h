// Tells a fitted transform whether it is given the rows of its fit.
//
//   auto training = ForTrainingRows(fitted);
//   TransformFile(*training, DataFile("train.csv"), "train.parquet");
//
// That matters only to a transform with TargetEncode(), which gives the two
// kinds of rows different values. A wrong guess would leak labels into training
// data or skew other data, so such a transform refuses files and batches until
// it is told. A Row takes its values for new rows unless it is told otherwise.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ROW_ORIGIN_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ROW_ORIGIN_H_

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"

namespace penstock::analysis {

// Both return a copy. Save() does not store the choice.

// For rows that the fit has read. Its inputs include the columns of the folds.
absl::StatusOr<FittedTransform> ForTrainingRows(const FittedTransform& fitted);
// For all other rows: those for validation, for tests and for predictions.
absl::StatusOr<FittedTransform> ForNewRows(const FittedTransform& fitted);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ROW_ORIGIN_H_

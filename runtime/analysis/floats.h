// The outputs of a fitted transform as one flat row of float32, which is what
// XGBoost and most other models take.
//
//   auto floats = FloatColumns::Of(fitted).value();  // Threads share it.
//   std::vector<float> features(floats.names().size());
//   if (absl::Status status = row.Run(); !status.ok()) return status;
//   if (absl::Status status = floats.Fill(row, features); !status.ok()) ...
//
// A number is rounded, a Boolean is 0 or 1, and null is NaN. It is an error if
// float32 does not hold an integer exactly, or if a number is too large for it
// or infinite. io.h has the same for batches and files.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FLOATS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FLOATS_H_

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"

namespace penstock::analysis {

class Row;

// Immutable and thread-safe.
class FloatColumns {
 public:
  // Fails if an output is not made of numbers, integers or Booleans, or is a
  // list whose width is not fixed.
  static absl::StatusOr<FloatColumns> Of(FittedTransform fitted);

  // A list `x` of width 2 gives "x_0" and "x_1". XGBoost refuses '[', ']' and
  // '<' in a name, so each of them becomes '_'.
  std::span<const std::string> names() const { return names_; }

  // Copies the results of a row of the same transform into `floats`, which has
  // one place for each name. It fails where Row::Get() would. Link
  // //runtime/analysis:row for it.
  absl::Status Fill(const Row& row, std::span<float> floats) const;

 private:
  FloatColumns(FittedTransform fitted, std::vector<std::string> names)
      : fitted_(std::move(fitted)), names_(std::move(names)) {}

  FittedTransform fitted_;
  std::vector<std::string> names_;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FLOATS_H_

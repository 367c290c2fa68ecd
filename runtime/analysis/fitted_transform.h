// A preprocessing function with each analyzer replaced by its result. io.h
// applies it to batches and files, and row.h to single rows.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTED_TRANSFORM_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTED_TRANSFORM_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {
struct Fitted;
}  // namespace internal

// What to take of a transform. The default is all of it.
struct Selection {
  // If this is not empty, only these outputs are given, in this order.
  std::vector<std::string> only;
  // These outputs are left out.
  std::vector<std::string> without;
  // If this is not empty, the rows outside this part of the split are dropped.
  std::string part;
  // Whether the conditions of Outputs::DropRows() are ignored.
  bool all_rows = false;
};

// Immutable, thread-safe and cheap to copy.
class FittedTransform {
 public:
  // These refuse a damaged file, and one of a later format.
  static absl::StatusOr<FittedTransform> Load(const std::string& path);
  static absl::StatusOr<FittedTransform> FromBytes(std::string_view bytes);

  // One file that needs no other. An old file is replaced whole or not at all.
  absl::Status Save(const std::string& path) const;
  std::string ToBytes() const;

  // The columns that applying it reads and gives.
  std::span<const Field> inputs() const;
  std::span<const Field> outputs() const;

  // The names of the parts of Outputs::SplitRows(), if it was called.
  std::vector<std::string> parts() const;

  // Returns a transform that does less, and reads only the inputs that this
  // needs. So Select({.without = {"label"}}) takes data that has no label.
  absl::StatusOr<FittedTransform> Select(const Selection& selection) const;

  // What Outputs::Keep() stored under `name`, or null.
  const Frame* Kept(std::string_view name) const;
  // What the fit found doubtful, such as a column with no values.
  std::span<const std::string> warnings() const;

  // For Penstock's own use.
  explicit FittedTransform(std::shared_ptr<const internal::Fitted> fitted)
      : fitted_(std::move(fitted)) {}
  const internal::Fitted& internal_fitted() const { return *fitted_; }

 private:
  std::shared_ptr<const internal::Fitted> fitted_;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTED_TRANSFORM_H_

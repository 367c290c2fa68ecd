// Compares new data with the data that a transform was fitted on. Link
// //runtime/analysis:validate.
//
//   auto result = Validate(fitted, {DataFile("today.parquet")});
//   if (result.ok() && !result->passed()) std::cerr << result->ToText();
//
// The profile has the exact counts of rows and of nulls, which include NaN, and
// with at least 5 values the range, rounded outwards. The rest is from a
// uniform sample of up to 8,192 values: for numbers and times the median and
// bins at about every 5%, and for text the counts of up to 256 tokens that come
// at least 5 times, each as a hash of 24 bits.
//
// Text of which less than half is such tokens, as ids and free text are, has no
// unknown tokens, and its drift is that of its lengths. Times may move on, so
// they have no drift, and only earlier ones are out of range. Lists are
// compared by their items. A finding names a new token only if it comes at
// least 5 times. A column that only the fit read may be missing.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_VALIDATE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_VALIDATE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"

namespace penstock::analysis {
namespace internal {
struct Comparison;
}  // namespace internal

enum class Fault {
  // The data has no rows.
  kEmpty,
  // A file lacks the column.
  kLost,
  // The column cannot be read as the type that the transform needs.
  kType,
  // The share of null rows has changed.
  kNulls,
  // There are tokens that the training data did not have.
  kUnknown,
  // There are values outside the range of the training data.
  kRange,
  // The distribution has changed.
  kDrift,
};

// Returns "empty", "lost", "type", "nulls", "unknown", "range" or "drift".
std::string_view ToString(Fault fault);

struct Finding {
  // This is empty for a fault of the whole data.
  std::string column;
  Fault fault;
  // A clause for people, with the figures of both sides.
  std::string message;
};

// A change is a fault if it exceeds its limit and is too large to be chance.
// Each limit is a share, from 0 to 1.
struct ValidateOptions {
  // How far the share of null rows may move, up or down.
  double max_null_change = 0.02;
  // How far the share of unknown tokens may exceed what training suggests.
  double max_unknown = 0.005;
  double max_out_of_range = 0.001;
  // The share of values that would have to change their bin or token to give
  // the distribution of training.
  double max_drift = 0.1;
  // The accepted chance that data from the same source gets any finding. With
  // 1, the limits alone decide.
  double significance = 0.001;
  // Each is a column, such as "label", or one of its faults, as in "day:drift".
  std::vector<std::string> ignore;
  // 0 uses all cores. The result does not depend on it.
  int threads = 0;
  // A request ends the work with a Cancelled error.
  std::stop_token stop;
};

// Immutable and cheap to copy.
class Validation {
 public:
  bool passed() const { return findings().empty(); }
  std::span<const Finding> findings() const;
  int64_t rows() const;

  std::string ToText() const;
  std::string ToJson() const;
  // A page that draws both distributions of each input. It runs no script and
  // loads nothing.
  std::string ToHtml() const;

  // For Penstock's own use.
  explicit Validation(std::shared_ptr<const internal::Comparison> comparison)
      : comparison_(std::move(comparison)) {}

 private:
  std::shared_ptr<const internal::Comparison> comparison_;
};

// Faults of the data are findings. It is an error if the transform has no
// profile, an option makes no sense, or a file cannot be read at all.
absl::StatusOr<Validation> Validate(const FittedTransform& fitted,
                                    const std::vector<Dataset>& datasets,
                                    const ValidateOptions& options = {});

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_VALIDATE_H_

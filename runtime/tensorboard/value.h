// What a Reader delivers, and how to open the kinds that are not scalars.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_VALUE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_VALUE_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::tensorboard {

// The kind is the same whether a value was stored as a tensor, as TensorFlow 2
// does, or in a message of its own.
enum class ValueKind {
  kScalar,
  kHistogram,
  kImage,
  kAudio,
  kText,
  // Hyperparameters, precision-recall curves and so on: see `plugin`.
  kOther,
  // Has no tag. The run resumed at `step`, so whoever follows it should drop
  // the values from that step on that earlier calls of Read delivered, except
  // those with a later `wall_time`.
  kResume,
};

// One logged value. Its views are valid only during the call that delivers it.
struct Value {
  // The path of the run's folder, relative to the log folder. The log folder
  // itself is ".".
  std::string_view run;
  std::string_view tag;
  int64_t step = 0;
  // When it was logged, in seconds since 1970.
  double wall_time = 0;
  ValueKind kind = ValueKind::kOther;

  // For a kScalar, these are the number, and whether a float holds all that was
  // stored.
  double scalar = 0;
  bool single_precision = false;

  // The dashboard that shows it, such as "pr_curves", and that dashboard's own
  // serialized data. A tensor without them has the first that its tag had.
  std::string_view plugin;
  std::string_view plugin_content;
  // The serialized Summary.Value.
  std::string_view encoded;
};

struct HistogramBucket {
  double left = 0;
  double right = 0;
  double count = 0;
};

// A tensor's elements are in row-major order, in one of the two lists.
struct DecodedTensor {
  std::vector<int64_t> shape;
  std::vector<double> numbers;
  std::vector<std::string> strings;
};

using DecodedHyperparameters =
    std::map<std::string, std::variant<double, bool, std::string>>;

// Each of these fails for a value that is malformed or of another kind.

// Returns a histogram's buckets, without the empty ones at either end.
absl::StatusOr<std::vector<HistogramBucket>> DecodeHistogram(
    const Value& value);

// Returns the image files of a kImage, the sound files of a kAudio, or the
// strings of a kText.
absl::StatusOr<std::vector<std::string>> DecodeContents(const Value& value);

// Decodes any value that was stored as a tensor, such as a precision-recall
// curve.
absl::StatusOr<DecodedTensor> DecodeTensor(const Value& value);

// Decodes the value with the tag "_hparams_/session_start_info".
absl::StatusOr<DecodedHyperparameters> DecodeHyperparameters(
    const Value& value);

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_VALUE_H_

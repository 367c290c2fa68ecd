// Counts a binary classifier's predictions for a precision-recall curve.
//
//   penstock::tensorboard::Predictions predictions;
//   for (const Row& row : rows) predictions.Add(row.is_spam, Score(row));
//   writer.PrCurve("spam", step, predictions);

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_PREDICTIONS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_PREDICTIONS_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace penstock::tensorboard {

// Counts labelled scores for a precision-recall curve, in constant memory. It
// is not thread-safe.
class Predictions {
 public:
  // The curve has a point at each of 0, 0.005, ..., 1.
  static constexpr size_t kThresholds = 201;

  // `score` is a probability. One outside [0, 1], such as a logit or NaN, makes
  // Writer::PrCurve refuse the curve.
  void Add(bool is_positive, float score) {
    if (score >= 0 && score <= 1) {
      ++counts_[is_positive][static_cast<size_t>(score * (kThresholds - 1))];
    } else {
      ++invalid_;
    }
  }

 private:
  friend class Writer;

  // The first index is the label, and the second is the highest threshold that
  // the score reaches.
  std::array<std::array<uint64_t, kThresholds>, 2> counts_ = {};
  uint64_t invalid_ = 0;
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_PREDICTIONS_H_

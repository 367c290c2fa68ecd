// What a scaler gives where its statistics are of no use.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FALLBACK_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FALLBACK_H_

#include <cstdint>

namespace penstock::analysis {

// The fitted transform stores the choice. Under each one null stays null, and
// under all but Null() and Error() NaN stays NaN.
struct Fallback {
  // Stored files hold these codes.
  enum class Action : uint8_t {
    kError = 0,
    kNull = 1,
    kValue = 2,
    kUnchanged = 3,
    kSigmoid = 4,
    kShift = 5
  };

  // Fails the fit or, for an unseen key, the transform.
  static constexpr Fallback Error() { return {Action::kError}; }
  static constexpr Fallback Null() { return {Action::kNull}; }
  static constexpr Fallback Value(double value) {
    return {Action::kValue, value};
  }
  static constexpr Fallback Unchanged() { return {Action::kUnchanged}; }
  // 1 / (1 + exp(-x)), stretched over a min-max scaler's range.
  static constexpr Fallback Sigmoid() { return {Action::kSigmoid}; }
  // Scales as if the deviation, or max - min, were 1. Only for a constant
  // column.
  static constexpr Fallback Shift() { return {Action::kShift}; }

  Action action = Action::kError;
  double value = 0;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FALLBACK_H_

// Makes served values what they would have been in the training data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The rule for one input. If the fit read "-999" as null, then so is the number
// -999. If the fit saw the column as float32, numbers are rounded to that.
class InputRule {
 public:
  InputRule(const Field& input, const Conventions& conventions);

  // Whether the rule leaves every value as it is.
  bool idle() const { return !float32_ && !has_markers_; }

  // Changes `cells`, one column of `batch`, which may then point into `memory`.
  void Apply(const Batch& batch, Cells& cells, Buffer& memory) const;
  // Changes one value, to which no reader has applied the markers.
  void Apply(Register& x) const {
    if (has_markers_ && x.present && IsMarker({1, 1, &x.value}, 0))
      x.present = 0;
    if (float32_) x.value.number = RoundToFloat32(x.value.number);
  }

 private:
  // A number that is too large for float32 stays finite.
  static double RoundToFloat32(double x) {
    return std::fabs(x) <= std::numeric_limits<float>::max()
               ? static_cast<float>(x)
               : x;
  }

  bool IsMarker(const Cells& cells, size_t index) const;

  Kind kind_;
  bool float32_;
  bool has_markers_ = false;
  // The null markers as values. Only those of the input's kind are filled in.
  std::vector<double> numbers_;
  std::vector<int64_t> integers_;
  std::vector<std::string> texts_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_

// Makes served values what they would have been in the training data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The rule for one input. If the fit read "-999" as null, then so is the number
// -999. If the fit saw the column as float32, numbers are rounded to that.
class InputRule {
 public:
  InputRule(const Field& input, const Conventions& conventions);

  // Whether the rule leaves every value as it is.
  bool idle() const { return !float32_ && !has_markers(); }

  // Changes `cells`, one column of `batch`, which may then point into `memory`.
  void Apply(const Batch& batch, Cells& cells, Buffer& memory) const;

 private:
  bool has_markers() const {
    return !numbers_.empty() || !integers_.empty() || !texts_.empty();
  }
  bool IsMarker(const Cells& cells, size_t index) const;

  Kind kind_;
  bool float32_;
  // The null markers as values. Only those of the input's kind are filled in.
  std::vector<double> numbers_;
  std::vector<int64_t> integers_;
  std::vector<std::string> texts_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_INPUT_RULE_H_

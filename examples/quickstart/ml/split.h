// Checks that a CSV file is fit to learn from, and deals out its rows.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_SPLIT_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_SPLIT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"

namespace quickstart {

// Each part has the label, as text, and then columns of numbers and of text.
struct Split {
  penstock::analysis::Frame train;
  penstock::analysis::Frame validation;
  penstock::analysis::Frame test;
};

// Deals at random, but alike every time: about 60%, 20% and 20%, with every
// class in `train`. Leaves out the rows that have no `label`, and the columns
// that have no name or no values.
absl::StatusOr<Split> SplitCsv(const std::string& path, std::string_view label);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_SPLIT_H_

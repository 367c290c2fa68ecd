// Turns columns of text into labelled rows of numbers.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_FEATURES_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_FEATURES_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/examples/quickstart/ml/csv.h"
#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {

// The column `label` gives the classes, and rows that have none are left out.
// Every other column of numbers is a feature, if it has a name.
absl::StatusOr<Table> ToTable(const std::vector<Column>& columns,
                              std::string_view label);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_FEATURES_H_

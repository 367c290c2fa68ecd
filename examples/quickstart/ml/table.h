// Labelled rows of numbers.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace quickstart {

// One row of a table: what a model sees, and what it should answer.
struct Example {
  // One for a feature of numbers, and several for one of text.
  std::vector<double> values;
  // An index into the table's classes.
  size_t label = 0;
};

struct Table {
  std::vector<std::string> features;
  std::vector<std::string> classes;
  std::vector<Example> rows;
};

// Reads a Parquet file that the transform at `fitted_path` gave. That is a fit
// of steps/features.cc.
absl::Status Load(const std::string& fitted_path, const std::string& path,
                  Table& table);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_

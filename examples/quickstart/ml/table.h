// Labelled rows of numbers.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_

#include <cstddef>
#include <string>
#include <vector>

namespace quickstart {

struct Row {
  // One for each feature. A missing value is NaN.
  std::vector<double> values;
  // An index into the table's classes.
  size_t label = 0;
};

struct Table {
  std::vector<std::string> features;
  std::vector<std::string> classes;
  std::vector<Row> rows;
};

struct Split {
  Table train;
  Table validation;
  Table test;
};

// The fewest rows that leave one for each part.
inline constexpr size_t kMinRows = 5;

// Deals out the rows at random, but alike every time: 60%, 20% and 20%.
Split SplitRows(Table table);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_TABLE_H_

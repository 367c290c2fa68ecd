#include "penstock/examples/quickstart/ml/table.h"

#include <algorithm>
#include <cstddef>
#include <random>
#include <utility>
#include <vector>

namespace quickstart {

Split SplitRows(Table table) {
  std::vector<Row> rows = std::exchange(table.rows, {});
  std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
  Split split = {table, table, table};
  for (size_t i = 0; i < rows.size(); ++i) {
    Table& part = i % 5 == 0   ? split.test
                  : i % 5 == 1 ? split.validation
                               : split.train;
    part.rows.push_back(std::move(rows[i]));
  }
  return split;
}

}  // namespace quickstart

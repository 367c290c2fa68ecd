#include "penstock/examples/quickstart/ml/features.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/examples/quickstart/ml/csv.h"
#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {
namespace {

constexpr size_t kMaxClasses = 100;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::StatusOr<const Column*> FindLabel(const std::vector<Column>& columns,
                                        std::string_view label) {
  std::vector<const Column*> found;
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (absl::EqualsIgnoreCase(column.name, label)) found.push_back(&column);
    names.push_back(absl::StrCat("'", column.name, "'"));
  }
  if (found.size() == 1) return found.front();
  return Invalid(
      found.empty() ? "no" : "more than one", " column is named '", label,
      "'; the columns are ", absl::StrJoin(names, ", "),
      columns.size() == 1 || columns.back().name.empty() ? kCsvForm : "");
}

std::optional<double> ToNumber(const std::string& cell) {
  double value = 0;
  if (absl::SimpleAtod(cell, &value) && std::isfinite(value)) return value;
  return std::nullopt;
}

// Such as 1,5 and 1 000 and $3 and 20%.
bool IsDressedNumber(std::string_view cell) {
  return cell.find_first_of("0123456789") != cell.npos &&
         cell.find_first_of(", $%") != cell.npos &&
         cell.find_first_not_of("0123456789.+-, $%") == cell.npos;
}

// A column that is meant as numbers must not be passed over as text.
absl::StatusOr<bool> HoldsNumbers(const Column& column,
                                  const std::vector<size_t>& rows) {
  size_t numeric = 0;
  size_t text = 0;
  std::optional<size_t> first_unreadable;
  for (const size_t row : rows) {
    const std::string& cell = column.cells[row];
    if (cell.empty()) continue;
    const bool readable = ToNumber(cell).has_value();
    ++(readable || IsDressedNumber(cell) ? numeric : text);
    if (!readable && !first_unreadable) first_unreadable = row;
  }
  if (numeric <= 4 * text) return false;
  if (!first_unreadable) return true;
  return Invalid("column '", column.name, "' holds numbers, but data row ",
                 *first_unreadable + 1, " has '",
                 column.cells[*first_unreadable],
                 "'; write numbers as 1234.5 and leave missing ones empty");
}

}  // namespace

absl::StatusOr<Table> ToTable(const std::vector<Column>& columns,
                              std::string_view label) {
  const absl::StatusOr<const Column*> found = FindLabel(columns, label);
  if (!found.ok()) return found.status();
  const std::vector<std::string>& labels = (*found)->cells;

  std::vector<size_t> rows;
  std::set<std::string> classes;
  for (size_t row = 0; row < labels.size(); ++row) {
    if (labels[row].empty()) continue;
    rows.push_back(row);
    classes.insert(labels[row]);
  }
  if (rows.size() < kMinRows) {
    return Invalid("training needs ", kMinRows, " rows with a '", label,
                   "', not ", rows.size());
  }
  if (classes.size() < 2 || classes.size() > kMaxClasses) {
    return Invalid("a label needs 2 to ", kMaxClasses, " different values; '",
                   label, "' has ", classes.size());
  }

  Table table = {.classes = {classes.begin(), classes.end()}};
  for (const size_t row : rows) {
    const auto place = std::ranges::lower_bound(table.classes, labels[row]);
    table.rows.push_back(
        {.label = static_cast<size_t>(place - table.classes.begin())});
  }
  for (const Column& column : columns) {
    // pandas and R save their row numbers in a column without a name.
    if (&column == *found || column.name.empty()) continue;
    const absl::StatusOr<bool> numbers = HoldsNumbers(column, rows);
    if (!numbers.ok()) return numbers.status();
    if (!*numbers) continue;
    table.features.push_back(column.name);
    for (size_t i = 0; i < rows.size(); ++i) {
      table.rows[i].values.push_back(
          ToNumber(column.cells[rows[i]]).value_or(std::nan("")));
    }
  }
  if (table.features.empty()) {
    return Invalid("no column but '", label, "' holds numbers to learn from");
  }
  return table;
}

}  // namespace quickstart

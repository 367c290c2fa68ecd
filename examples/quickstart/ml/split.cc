#include "penstock/examples/quickstart/ml/split.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"
#include "penstock/runtime/analysis/types.h"

namespace quickstart {
namespace {

namespace analysis = penstock::analysis;
using analysis::Array;
using analysis::Frame;
using analysis::Kind;

// The steps hold the whole table in memory.
constexpr uintmax_t kMaxBytes = uintmax_t{1} << 30;
constexpr size_t kMaxClasses = 100;
constexpr size_t kMinRows = 5;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string_view Name(const Array& column) {
  return absl::StripAsciiWhitespace(column.name());
}

std::string_view Cell(const Array& column, size_t row) {
  return absl::StripAsciiWhitespace(column.Text(row));
}

// Whether a cell stands for no value. In text, NA may be North America.
bool IsMissing(std::string_view cell, Kind kind) {
  static const auto& markers = *new auto(analysis::CsvOptions().nulls);
  if (cell.empty()) return true;
  return kind != Kind::kText &&
         (absl::EqualsIgnoreCase(cell, "NaN") ||
          std::ranges::find(markers, cell) != markers.end());
}

// Writes numbers as 1234.5, whatever the file's decimal mark and grouping.
Array AsPlainText(const Array& numbers) {
  Array text(numbers.name(), {Kind::kText});
  for (size_t row = 0; row < numbers.rows(); ++row) {
    if (numbers.IsNull(row)) {
      text.AddNull();
    } else if (numbers.type().kind == Kind::kInteger) {
      text.AddText(absl::StrCat(numbers.integers()[row]));
    } else {
      std::array<char, 32> digits;
      text.AddText({digits.begin(), std::to_chars(digits.begin(), digits.end(),
                                                  numbers.numbers()[row])
                                        .ptr});
    }
  }
  return text;
}

absl::StatusOr<Frame> ReadAsText(const std::string& path,
                                 std::string_view label) {
  const analysis::Dataset csv = analysis::CsvFile(path);
  auto columns = analysis::ColumnsOf(csv);
  if (!columns.ok()) return columns.status();
  for (analysis::Field& column : *columns) {
    if (column.type.list || column.type.kind == Kind::kBoolean ||
        absl::EqualsIgnoreCase(column.name, label)) {
      column.type = {Kind::kText};
    }
  }
  absl::StatusOr<Frame> frame = analysis::ReadFrame(csv, *columns);
  if (!frame.ok()) return frame;
  for (Array& column : *frame) {
    if (column.type().kind != Kind::kText) column = AsPlainText(column);
  }
  return frame;
}

absl::StatusOr<const Array*> FindLabel(const Frame& columns,
                                       std::string_view label) {
  std::vector<const Array*> found;
  std::vector<std::string> names;
  for (const Array& column : columns) {
    if (absl::EqualsIgnoreCase(Name(column), label)) found.push_back(&column);
    names.push_back(absl::StrCat("'", Name(column), "'"));
  }
  if (found.size() == 1) return found.front();
  return Invalid(found.empty() ? "no" : "more than one", " column is named '",
                 label, "'; the columns are ", absl::StrJoin(names, ", "));
}

std::optional<double> ToNumber(std::string_view cell) {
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

// Such as 02134, or more digits than a number keeps.
bool IsCode(std::string_view cell) {
  return std::ranges::all_of(cell, absl::ascii_isdigit) &&
         (cell.size() > 15 || (cell.size() > 1 && cell.front() == '0'));
}

// A column that is meant as numbers must not be learnt from as text. Nothing
// if it has no values.
absl::StatusOr<std::optional<Kind>> KindOf(const Array& column,
                                           std::span<const size_t> rows) {
  size_t numeric = 0;
  size_t text = 0;
  std::optional<size_t> first_unreadable;
  for (const size_t row : rows) {
    const std::string_view cell = Cell(column, row);
    if (IsMissing(cell, Kind::kNumber)) continue;
    if (IsCode(cell)) return Kind::kText;
    const bool readable = ToNumber(cell).has_value();
    ++(readable || IsDressedNumber(cell) ? numeric : text);
    if (!readable && !first_unreadable) first_unreadable = row;
  }
  if (numeric + text == 0) return std::nullopt;
  if (numeric <= 4 * text) return Kind::kText;
  if (!first_unreadable) return Kind::kNumber;
  return Invalid("column '", Name(column), "' holds numbers, but data row ",
                 *first_unreadable + 1, " has '",
                 Cell(column, *first_unreadable),
                 "'; write numbers as 1234.5 and leave missing ones empty");
}

Array Select(const Array& column, std::string_view name, Kind kind,
             std::span<const size_t> rows) {
  Array part(std::string(name), {kind});
  for (const size_t row : rows) {
    const std::string_view cell = Cell(column, row);
    if (IsMissing(cell, kind)) {
      part.AddNull();
    } else if (kind == Kind::kText) {
      part.AddText(cell);
    } else {
      part.AddNumber(ToNumber(cell).value_or(0));
    }
  }
  return part;
}

// The rows that have a label. Where the classes are numbers, NA is none.
std::vector<size_t> LabelledRows(const Array& labels) {
  Kind kind = Kind::kNumber;
  for (size_t row = 0; row < labels.rows(); ++row) {
    const std::string_view cell = Cell(labels, row);
    if (!IsMissing(cell, kind) && !ToNumber(cell)) kind = Kind::kText;
  }
  std::vector<size_t> rows;
  for (size_t row = 0; row < labels.rows(); ++row) {
    if (!IsMissing(Cell(labels, row), kind)) rows.push_back(row);
  }
  return rows;
}

struct Hands {
  std::vector<size_t> train;
  std::vector<size_t> validation;
  std::vector<size_t> test;
};

absl::StatusOr<Hands> Deal(const Array& labels, std::vector<size_t> rows) {
  std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
  Hands hands;
  std::set<std::string_view> classes;
  size_t turn = 0;
  for (const size_t row : rows) {
    const size_t place =
        classes.insert(Cell(labels, row)).second ? 2 : turn++ % 5;
    (place == 0   ? hands.test
     : place == 1 ? hands.validation
                  : hands.train)
        .push_back(row);
  }
  if (classes.size() < 2 || classes.size() > kMaxClasses) {
    return Invalid("a label needs 2 to ", kMaxClasses, " different values; '",
                   Name(labels), "' has ", classes.size());
  }
  const size_t needed = std::max(kMinRows, classes.size() + 2);
  if (rows.size() >= needed) return hands;
  return Invalid("training needs ", needed, " rows with a '", Name(labels),
                 "', not ", rows.size());
}

absl::StatusOr<Split> SplitColumns(const Frame& columns,
                                   std::string_view label) {
  const absl::StatusOr<const Array*> labels = FindLabel(columns, label);
  if (!labels.ok()) return labels.status();
  const std::vector<size_t> rows = LabelledRows(**labels);
  const absl::StatusOr<Hands> hands = Deal(**labels, rows);
  if (!hands.ok()) return hands.status();

  Split split;
  const auto add = [&](const Array& column, std::string_view name, Kind kind) {
    split.train.push_back(Select(column, name, kind, hands->train));
    split.validation.push_back(Select(column, name, kind, hands->validation));
    split.test.push_back(Select(column, name, kind, hands->test));
  };
  add(**labels, label, Kind::kText);
  for (const Array& column : columns) {
    if (&column == *labels) continue;
    const auto kind = KindOf(column, rows);
    if (!kind.ok()) return kind.status();
    if (kind->has_value()) add(column, Name(column), **kind);
  }
  if (split.train.size() > 1) return split;
  return Invalid("no column but '", label, "' has values to learn from");
}

}  // namespace

absl::StatusOr<Split> SplitCsv(const std::string& path,
                               std::string_view label) {
  std::error_code unreadable;
  if (std::filesystem::file_size(path, unreadable) > kMaxBytes && !unreadable) {
    return Invalid(path, ": it is over 1 GiB");
  }
  const absl::StatusOr<Frame> columns = ReadAsText(path, label);
  if (!columns.ok()) return Invalid(columns.status().message());
  absl::StatusOr<Split> split = SplitColumns(*columns, label);
  if (!split.ok()) return Invalid(path, ": ", split.status().message());
  return split;
}

}  // namespace quickstart

// Reads one column of a batch of CSV rows, and works out what it holds.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_COLUMN_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_COLUMN_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/formats/csv/numbers.h"
#include "penstock/runtime/analysis/formats/csv/rows.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// One thread's memory for reading a column.
struct CsvColumn {
  // Fills `result`. A misfit's index is a row.
  std::optional<Misfit> Read(CsvRows& rows, size_t place, Type type,
                             NumberStyle style);
  // Works like the above, and also reads times. `field` is the same in every
  // call.
  std::optional<Misfit> Read(CsvRows& rows, size_t place, const Field& field,
                             NumberStyle style);

  std::optional<TimeReader> times;
  Buffer text;
  Buffer items;
  Buffer plain;
  Buffer result;
};

absl::Status CellError(CsvRows& rows, std::string_view column,
                       const Misfit& misfit);

// Reads `rows` up to the first batch in which a column of numbers has a cell
// that only one decimal mark fits. Columns that disagree settle nothing.
// `separator_given` tells whether an option gave the separator.
NumberStyle FindNumberStyle(CsvRows& rows, size_t columns, char separator,
                            bool separator_given);

// Narrows down the type of one column to the first that loses nothing.
class TypeGuess {
 public:
  void See(CsvRows& rows, size_t place, std::string_view name,
           NumberStyle style, CsvColumn& column);

  bool blank() const { return types_.size() == kCandidates.size(); }
  // Fails for numbers whose decimal mark is in doubt, which must not pass for
  // text.
  absl::StatusOr<Type> type() const;
  // Whether the column is text in which every value spells a time.
  bool holds_times() const { return types_.empty() && all_times_; }
  // Says so if only a few stray cells make the column text.
  std::optional<std::string> Warning(std::string_view name) const;

 private:
  static constexpr std::array<Type, 7> kCandidates = {{{Kind::kInteger},
                                                       {Kind::kNumber},
                                                       {Kind::kBoolean},
                                                       {Kind::kInteger, true},
                                                       {Kind::kNumber, true},
                                                       {Kind::kBoolean, true},
                                                       {Kind::kText, true}}};

  void Count(CsvRows& rows, const Cells& texts, char mark, bool all_numbers);

  std::vector<Type> types_ = {kCandidates.begin(), kCandidates.end()};
  absl::Status no_number_;
  int64_t numbers_ = 0;
  int64_t strays_ = 0;
  std::string first_stray_;
  bool all_times_ = true;
  bool has_leading_zeros_ = false;
  bool too_long_for_float_ = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_COLUMN_H_

// Splits a block of CSV into cells. Arrow's parser takes each batch of rows
// that the quicker way of splitting.h does not.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_ROWS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/csv/parser.h"
#include "penstock/runtime/analysis/formats/csv/blocks.h"
#include "penstock/runtime/analysis/formats/csv/splitting.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

struct CsvHeader {
  std::vector<std::string> names;
  int64_t line = 0;
  bool all_quoted = true;
  // Whether the rows end in a separator that the header lacks. The last name
  // then stands for the empty cell after it.
  bool padded = false;
  // Whether a space follows each separator, and so is no part of a cell.
  bool spaced = false;
  // Whether rows are read for a transform of version 1. A blank line is then
  // never a row, a line of only separators is one, and text keeps all spaces.
  bool version_1 = false;
};

// Takes the first row off `block`. The names lose the spaces around them,
// unless that would make two of them equal.
absl::StatusOr<CsvHeader> ConsumeHeader(CsvBlock& block,
                                        const CsvOptions& options);

// The rows of a block, a batch at a time. The arguments outlive it.
class CsvRows {
 public:
  CsvRows(const CsvBlock& block, const CsvHeader& header,
          const CsvOptions& options);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;

  // Moves to the next batch and returns its number of rows, or 0 at the end.
  absl::StatusOr<size_t> Next();
  // Makes `out.cells` the text of a column of the batch.
  void Text(size_t column, Kind wanted, Buffer& out);
  // Is a shortcut for Text() and CastText(), where T is double or int64_t. It
  // returns false if it does not apply, or if a cell does not convert.
  template <typename T>
  bool Numbers(size_t column, char decimal_mark, Buffer& out);
  // Returns the line of the file on which a row of the batch is. It is slow,
  // and meant for messages.
  int64_t Line(size_t row);

 private:
  arrow::csv::ParseOptions Parsing();
  absl::Status ParseWithArrow();
  size_t size() const { return split_ ? borders_.rows() : parser_.num_rows(); }
  template <typename Visit>
  void ForEachCell(size_t column, Visit visit);
  std::string_view Undoubled(std::string_view cell);
  absl::Status CheckPadding();
  int64_t FindLine(size_t row);
  bool IsNull(std::string_view cell) const;
  bool IsAllQuoted(size_t row);

  const CsvBlock& block_;
  const CsvHeader& header_;
  const CsvOptions& options_;
  // Whether a cell that begins with each byte can be a null.
  std::array<bool, 256> may_begin_null_ = {};
  bool has_numeric_marker_ = false;
  // The batch is in `borders_` if it was split, and otherwise in `parser_`.
  bool split_ = false;
  CellBorders borders_;
  TextArena undoubled_;
  // Numbers() keeps the cells that it leaves to CastText() here.
  Block others_;
  Buffer cast_;
  arrow::csv::BlockParser parser_;
  // Where the batch is in the block.
  size_t begin_ = 0;
  size_t end_ = 0;
  absl::Status uneven_;
  // Whether each row of the batch has all of its cells in quotes. It is filled
  // in on first use.
  std::vector<bool> all_quoted_;
  // The lines of the rows that Line() was asked for. Each column of a wide
  // table may ask for the same row.
  std::map<size_t, int64_t> lines_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_ROWS_H_

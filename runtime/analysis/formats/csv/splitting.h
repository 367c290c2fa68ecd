// Finds the rows and cells of regular CSV, 64 bytes at a time.
//
// CSV is regular if it has no escape character, its lines end in LF or CR LF,
// and each quote opens a cell, closes one, or is doubled within one. A byte is
// then inside quotes exactly if an odd number of quotes come before it, which
// a few operations on bits can tell. Nearly all files are regular. Arrow's
// parser, which takes a byte at a time, reads the others and words the errors.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SPLITTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SPLITTING_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

// The whole rows at the start of some regular text.
struct RegularRows {
  size_t bytes = 0;
  // This also counts the line breaks within quotes.
  size_t lines = 0;
  bool has_doubled_quotes = false;
};

// Returns nothing if `text`, which begins with a row, is not regular.
// `options.separator` must be set.
std::optional<RegularRows> FindRegularRows(std::string_view text,
                                           const CsvOptions& options);

// Where the cells of a batch of regular rows are.
class CellBorders {
 public:
  // Splits up to kBatchRows rows from the start of `text`, which holds whole
  // regular rows. Returns false if one of them does not have `columns` cells,
  // which must be at least 2.
  bool Split(std::string_view text, size_t columns, const CsvOptions& options);

  size_t rows() const { return rows_; }
  size_t bytes() const { return starts_[rows_ * columns_]; }

  // The cells of one column, which still have their quotes. It is a small
  // value, so that a loop can keep it in registers.
  struct Column {
    std::string_view operator[](size_t row) const {
      const uint32_t* const start = starts + row * stride;
      size_t size = start[1] - start[0] - 1;
      // The last cell has a separator or more before its line feed.
      if (last) size -= text[start[1] - 2] == '\r';
      return {text + start[0], size};
    }

    const char* text;
    const uint32_t* starts;
    size_t stride;
    bool last;
  };
  Column column(size_t place) const {
    return {text_, starts_.data() + place, columns_, place + 1 == columns_};
  }

 private:
  const char* text_ = nullptr;
  size_t rows_ = 0;
  size_t columns_ = 0;
  // Where each cell starts, row by row, and then where the next row does.
  std::vector<uint32_t> starts_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SPLITTING_H_

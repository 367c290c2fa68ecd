// Small tables in memory: what analyzers give.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FRAME_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// A named column that owns its values. Each accessor and each Add needs the
// array's own kind.
class Array {
 public:
  Array(std::string name, Type type);

  const std::string& name() const { return name_; }
  Type type() const { return type_; }
  size_t rows() const { return type_.list ? list_ends_.size() : size(); }
  bool IsNullRow(size_t row) const {
    return type_.list ? !list_present_[row] : IsNull(row);
  }

  // The values are numbered through all rows. These are the ones of a row.
  size_t Begin(size_t row) const { return row == 0 ? 0 : End(row - 1); }
  size_t End(size_t row) const {
    return type_.list ? list_ends_[row] : row + 1;
  }

  size_t size() const { return present_.size(); }
  bool IsNull(size_t index) const { return !present_[index]; }
  // A null reads as zero, or as empty text.
  std::span<const double> numbers() const { return numbers_; }
  // Also Booleans, as 0 and 1, and times, as microseconds since 1970.
  std::span<const int64_t> integers() const { return integers_; }
  absl::Time Time(size_t index) const {
    return absl::FromUnixMicros(integers_[index]);
  }
  std::string_view Text(size_t index) const {
    const size_t begin = index == 0 ? 0 : text_ends_[index - 1];
    return {text_.data() + begin, text_ends_[index] - begin};
  }

  // Makes room for this many values in all, and this many bytes of their text.
  void Reserve(size_t values, size_t text_bytes = 0);
  void AddNumber(double value);
  void AddInteger(int64_t value);
  void AddText(std::string_view value);
  void AddTime(absl::Time value) { AddInteger(absl::ToUnixMicros(value)); }
  void AddNull();
  // In an array of lists, makes a row of the values added since the last one.
  void EndList();
  void AddNullList();

 private:
  std::string name_;
  Type type_;
  std::vector<bool> present_;
  std::vector<double> numbers_;
  std::vector<int64_t> integers_;
  std::string text_;
  std::vector<size_t> text_ends_;
  std::vector<bool> list_present_;
  std::vector<size_t> list_ends_;
};

// Arrays with equal numbers of rows. A statistic is one array of one row.
using Frame = std::vector<Array>;

// Such as `[1.5, null, nan]` or `[["a"], []]`, with `digits` significant
// digits.
std::string ToString(const Array& array, int digits = 7);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FRAME_H_

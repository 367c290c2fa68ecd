#include "penstock/runtime/analysis/evaluation/input_rule.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {
namespace {

// A marker such as "000" is a code, and does not stand for the number 0.
bool HasLeadingZero(std::string_view marker) {
  marker = absl::StripPrefix(marker, "-");
  return marker.size() > 1 && marker[0] == '0' &&
         absl::ascii_isdigit(marker[1]);
}

}  // namespace

InputRule::InputRule(const Field& input, const Conventions& conventions)
    : kind_(input.type.kind),
      float32_(kind_ == Kind::kNumber &&
               conventions.float32.contains(input.name)) {
  // The fit applied no markers to typed data, or to the items of lists.
  if (!conventions.nulls || conventions.typed || input.type.list) return;
  for (std::string marker : *conventions.nulls) {
    if (kind_ == Kind::kText) {
      texts_.push_back(marker);
      continue;
    }
    if (kind_ == Kind::kTime) {
      // The reader itself takes care of a marker that is no time.
      const TimeReader::Result time = TimeReader(input).FromText(marker);
      if (time.ok() && *time) integers_.push_back(**time);
      continue;
    }
    if (conventions.DecimalMark() == ',')
      std::ranges::replace(marker, ',', '.');
    double number = 0;
    if (HasLeadingZero(marker) || !absl::SimpleAtod(marker, &number)) continue;
    int64_t integer = 0;
    if (kind_ == Kind::kNumber) {
      numbers_.push_back(number);
    } else if (kind_ == Kind::kInteger && absl::SimpleAtoi(marker, &integer)) {
      integers_.push_back(integer);
    }
  }
  has_markers_ = !numbers_.empty() || !integers_.empty() || !texts_.empty();
}

bool InputRule::IsMarker(const Cells& cells, size_t index) const {
  if (kind_ == Kind::kText) {
    const std::string_view text = absl::StripAsciiWhitespace(cells.Text(index));
    return std::ranges::find(texts_, text) != texts_.end();
  }
  if (kind_ == Kind::kInteger || kind_ == Kind::kTime) {
    return std::ranges::find(integers_, cells.values<int64_t>()[index]) !=
           integers_.end();
  }
  const double x = cells.values<double>()[index];
  return std::ranges::any_of(numbers_, [x](double marker) {
    return x == marker || (std::isnan(x) && std::isnan(marker));
  });
}

void InputRule::Apply(const Batch& batch, Cells& cells, Buffer& memory) const {
  if (has_markers_ && !batch.markers_applied) {
    auto* present = memory.present.Get<uint8_t>(cells.size);
    for (size_t i = 0; i < cells.size; ++i)
      present[i] = cells.Has(i) && !IsMarker(cells, i);
    cells.present = present;
  }
  if (float32_) {
    auto* rounded = memory.data.Get<double>(cells.size);
    std::transform(cells.values<double>(), cells.values<double>() + cells.size,
                   rounded, RoundToFloat32);
    cells.data = rounded;
  }
}

}  // namespace penstock::analysis::internal

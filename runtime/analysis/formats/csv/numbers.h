// Numbers as people write them, with either decimal mark and grouped digits.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_NUMBERS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_NUMBERS_H_

#include <optional>
#include <string>
#include <string_view>

#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// What is known of how a file writes its numbers.
struct NumberStyle {
  // Unset if neither an option nor the file tells. The mark is then a point,
  // but "1,234" is an error, since it has two readings.
  std::optional<char> mark;
  // Whether "1.234" is such an error too.
  bool doubts_points = false;
};

// Returns `cell` with a decimal point and no groups, if it is a number with
// the decimal mark `mark`. For example, "1.234,5" with ',' gives "1234.5".
std::optional<std::string> PlainNumber(std::string_view cell, char mark);

bool IsNumberWithEitherMark(std::string_view cell);

// Whether a plain number begins as "02134" does.
bool HasLeadingZero(std::string_view plain);
// Whether a plain number is whole and has more digits than a float64 keeps.
bool IsTooLongForFloat(std::string_view plain);

// Does what CastText() does, in the file's style. `out` may point into `plain`.
std::optional<Misfit> CastStyledText(const Cells& in, Kind kind,
                                     NumberStyle style, Buffer& plain,
                                     Buffer& out);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_NUMBERS_H_

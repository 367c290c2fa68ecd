// The text of a stored number, which is the same whatever type stored it: the
// integer 100000, the float 1e5 and the decimal 100000.00 are all "100000".

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_NUMBER_TEXT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_NUMBER_TEXT_H_

#include <string>
#include <string_view>

#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

// Makes `out.cells` the texts of `in`, whose values are float or double. A
// whole number has all its digits. Any other has the fewest that read back as
// the same T, with an exponent if it is below 0.0001.
template <typename T>
void FloatsToText(const Cells& in, Buffer& out);

// The text of the integer `digits`, which may have a minus sign, divided by ten
// to the power of `scale`. It follows the same rules, and loses no digit.
std::string DecimalText(std::string_view digits, int scale);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_NUMBER_TEXT_H_

// Turns stored values into the kind that a function asks for, exactly or not at
// all.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_

#include <cstddef>
#include <optional>
#include <string>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The first value that does not convert.
struct Misfit {
  size_t index;
  // Such as "'x' is not a number".
  std::string why;
};

// `in` holds values of T, a C++ integer, float or double. `out.cells` gets its
// rows, lists and nulls, and may point into it.
template <typename T>
std::optional<Misfit> CastNumbers(const Cells& in, Kind kind, Buffer& out);

// The same for Booleans, and for text. Spaces around a number are ignored.
void CastBooleans(const Cells& in, Kind kind, Buffer& out);
std::optional<Misfit> CastText(const Cells& in, Kind kind, char decimal_mark,
                               Buffer& out);

// Makes the index of an item of `cells` that of its row.
std::optional<Misfit> InRow(const Cells& cells, std::optional<Misfit> misfit);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_

// Turns stored values into the kind that a function asks for, exactly or not at
// all.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The first value that does not convert.
struct Misfit {
  size_t index;
  // The cause, such as "'x' is not a number".
  std::string why;
};

// For a kind of time, these give text, which time_cells.h then reads.

// Converts `in`, whose values are of the C++ integer or floating type T, to
// `kind`. `out.cells` gets the same rows, lists and nulls, and may point into
// `in`. `version` is that of the fit, which decides the text of a float.
template <typename T>
std::optional<Misfit> CastNumbers(const Cells& in, Kind kind, uint32_t version,
                                  Buffer& out);

// These convert Booleans and text in the same way. Spaces around a number are
// ignored.
void CastBooleans(const Cells& in, Kind kind, Buffer& out);
std::optional<Misfit> CastText(const Cells& in, Kind kind, char decimal_mark,
                               Buffer& out);

// Takes a misfit whose index counts the values of `cells`, and returns it with
// the index of the row that holds that value.
std::optional<Misfit> InRow(const Cells& cells, std::optional<Misfit> misfit);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CONVERSION_H_

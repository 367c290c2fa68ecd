// Reads columns of text as times.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_TIME_CELLS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_TIME_CELLS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/times/reader.h"

namespace penstock::analysis::internal {

// Fills `out` with the rows and lists of `form`. For the index of each value
// that is not null, `read` gives a TimeReader::Result.
template <typename Read>
std::optional<Misfit> FillTimes(const Cells& form, Read read, Buffer& out) {
  auto* times = out.Like<int64_t>(form);
  uint8_t* present = out.Present();
  bool any_null = false;
  for (size_t i = 0; i < form.size; ++i) {
    const TimeReader::Result time =
        form.Has(i) ? read(i) : TimeReader::Result(std::nullopt);
    if (!time.ok()) return Misfit{i, std::string(time.status().message())};
    times[i] = time->value_or(0);
    present[i] = time->has_value();
    any_null |= !time->has_value();
  }
  if (!any_null) out.cells.present = nullptr;
  return std::nullopt;
}

inline std::optional<Misfit> CastToTimes(const Cells& texts,
                                         const TimeReader& reader,
                                         Buffer& out) {
  return FillTimes(
      texts, [&](size_t i) { return reader.FromText(texts.Text(i)); }, out);
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_TIME_CELLS_H_

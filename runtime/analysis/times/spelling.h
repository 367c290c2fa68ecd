// Reads the text of a date or a time. It depends on no locale and no zone data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_SPELLING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_SPELLING_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::analysis::internal {

// What a text or a stored value says, before any zone is applied.
struct WrittenTime {
  // The reading of the clock, as seconds since 1970 and a fraction.
  int64_t seconds = 0;
  int64_t micros = 0;
  // The seconds by which that clock is ahead of UTC, if the value tells.
  std::optional<int> offset;
  bool has_clock = true;
};

// The ways in which a text can be read when no format is given.
struct Spelled {
  // A text such as "2024-01-31" or "31 Jan 2024" has only this reading.
  std::optional<WrittenTime> plain;
  // A text such as "1/2/2024" has those of these two that are real dates.
  std::optional<WrittenTime> day_first;
  std::optional<WrittenTime> month_first;
  // A text such as "1/2/24" has no reading, since any part could be the year.
  bool short_year = false;

  bool IsTime() const { return plain || day_first || month_first; }
};

// Reads a date, which a clock and then an offset may follow. `text` has no
// spaces around it.
Spelled ParseUsualTime(std::string_view text);

// Fails unless `format` has only known fields, and they give one whole date.
absl::Status CheckTimeFormat(std::string_view format);
// `format` must have passed that check.
std::optional<WrittenTime> ParseFormattedTime(std::string_view text,
                                              std::string_view format);

// Reads "Z", "UTC", "GMT", or an offset such as "+05:30", "-0800" or "+01".
std::optional<int> ParseOffset(std::string_view text);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_SPELLING_H_

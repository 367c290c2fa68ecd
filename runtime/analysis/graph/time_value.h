// A cell of a time column is an int64_t: the microseconds since the start of
// 1970 in UTC.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_TIME_VALUE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_TIME_VALUE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"

namespace penstock::analysis::internal {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kSecondsPerDay = 86'400;

// Times lie in the years 0 to 10000. That leaves room for the years 1 to 9999
// in every zone, and keeps all arithmetic far from an overflow.
inline constexpr int64_t kFirstSecond = -62'167'219'200;
inline constexpr int64_t kLastSecond = 253'433'923'199;
inline constexpr std::string_view kOutsideTheYears =
    " is outside the years 0 to 10000";

// These round down, also before 1970. `unit` is positive.
constexpr int64_t WholeUnits(int64_t value, int64_t unit) {
  return value / unit - (value % unit < 0);
}
constexpr int64_t RestOfUnit(int64_t value, int64_t unit) {
  return value % unit + (value % unit < 0 ? unit : 0);
}

constexpr bool IsTimeCell(int64_t micros) {
  return micros >= kFirstSecond * kMicrosPerSecond &&
         micros < (kLastSecond + 1) * kMicrosPerSecond;
}

// Returns nothing for a time outside the years above, or an infinite one.
inline std::optional<int64_t> TimeCellOf(absl::Time time) {
  const int64_t micros = absl::ToUnixMicros(time);
  return IsTimeCell(micros) ? std::optional(micros) : std::nullopt;
}

// Appends such as "2024-03-10T01:30:00.25Z". A fraction has no zeros at its
// end.
void AppendIsoTime(int64_t micros, std::string& out);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_TIME_VALUE_H_

#include "penstock/runtime/analysis/graph/time_value.h"

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace penstock::analysis::internal {

void AppendIsoTime(int64_t micros, std::string& out) {
  const int64_t seconds = WholeUnits(micros, kMicrosPerSecond);
  const int64_t clock = RestOfUnit(seconds, kSecondsPerDay);
  const std::chrono::year_month_day date(std::chrono::sys_days(
      std::chrono::days(WholeUnits(seconds, kSecondsPerDay))));
  const auto two = [](int64_t value) {
    return absl::Dec(value, absl::kZeroPad2);
  };
  absl::StrAppend(&out, absl::Dec(int{date.year()}, absl::kZeroPad4), "-",
                  two(unsigned{date.month()}), "-", two(unsigned{date.day()}),
                  "T", two(clock / 3600), ":", two(clock / 60 % 60), ":",
                  two(clock % 60));
  if (const int64_t fraction = RestOfUnit(micros, kMicrosPerSecond)) {
    absl::StrAppend(&out, ".", absl::Dec(fraction, absl::kZeroPad6));
    out.resize(out.find_last_not_of('0') + 1);
  }
  out += 'Z';
}

}  // namespace penstock::analysis::internal

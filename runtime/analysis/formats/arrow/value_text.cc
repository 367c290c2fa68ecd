#include "penstock/runtime/analysis/formats/arrow/value_text.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/civil_time.h"
#include "arrow/type.h"
#include "arrow/type_traits.h"
#include "penstock/runtime/analysis/graph/time_value.h"

namespace penstock::analysis::internal {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

struct Moment {
  // These count from the start of 1970, or from midnight for a time of day.
  int64_t seconds;
  // This is never negative.
  int64_t nanos;

  absl::CivilSecond Civil() const { return absl::CivilSecond(1970) + seconds; }
};

Moment MomentOf(int64_t ticks, arrow::TimeUnit::type unit) {
  constexpr int64_t kTicksByUnit[] = {1, 1'000, 1'000'000, kNanosPerSecond};
  const int64_t per_second = kTicksByUnit[unit];
  Moment moment = {ticks / per_second,
                   ticks % per_second * (kNanosPerSecond / per_second)};
  if (moment.nanos < 0)
    return {moment.seconds - 1, moment.nanos + kNanosPerSecond};
  return moment;
}

std::string DayText(absl::CivilDay day) {
  const int year_width = day.year() < 0 ? 5 : 4;
  return absl::StrFormat("%0*d-%02d-%02d", year_width, day.year(), day.month(),
                         day.day());
}

std::string ClockText(Moment moment) {
  const absl::CivilSecond civil = moment.Civil();
  std::string text = absl::StrFormat("%02d:%02d:%02d", civil.hour(),
                                     civil.minute(), civil.second());
  if (moment.nanos == 0) return text;
  absl::StrAppendFormat(&text, ".%09d", moment.nanos);
  text.resize(text.find_last_not_of('0') + 1);
  return text;
}

}  // namespace

bool IsTime(const arrow::DataType& type) {
  return arrow::is_date(type.id()) || arrow::is_time(type.id()) ||
         type.id() == arrow::Type::TIMESTAMP;
}

std::string TimeText(const arrow::DataType& type, int64_t value) {
  if (type.id() == arrow::Type::DATE32)
    return DayText(absl::CivilDay(1970) + value);
  if (type.id() == arrow::Type::DATE64)
    return DayText(
        absl::CivilDay(MomentOf(value, arrow::TimeUnit::MILLI).Civil()));
  if (arrow::is_time(type.id()))
    return ClockText(
        MomentOf(value, static_cast<const arrow::TimeType&>(type).unit()));
  const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
  const Moment moment = MomentOf(value, timestamp.unit());
  return absl::StrCat(DayText(absl::CivilDay(moment.Civil())), "T",
                      ClockText(moment),
                      timestamp.timezone().empty() ? "" : "Z");
}

bool IsDated(const arrow::DataType& type) {
  return IsTime(type) && !arrow::is_time(type.id());
}

WrittenTime WrittenTimeOf(const arrow::DataType& type, int64_t value) {
  if (type.id() != arrow::Type::TIMESTAMP) {
    const int64_t days = type.id() == arrow::Type::DATE32
                             ? value
                             : WholeUnits(value, 1000 * kSecondsPerDay);
    return {.seconds = days * kSecondsPerDay, .has_clock = false};
  }
  const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
  const Moment moment = MomentOf(value, timestamp.unit());
  WrittenTime time = {moment.seconds, moment.nanos / 1000};
  // With any zone, Arrow stores the instant in UTC.
  if (!timestamp.timezone().empty()) time.offset = 0;
  return time;
}

std::string_view ForeignZoneOf(const arrow::DataType& type) {
  if (type.id() != arrow::Type::TIMESTAMP) return "";
  const std::string_view zone =
      static_cast<const arrow::TimestampType&>(type).timezone();
  return ParseOffset(absl::StripPrefix(zone, "Etc/")) == 0 ? "" : zone;
}

std::string UuidText(std::string_view bytes) {
  std::string text = absl::BytesToHexString(bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

}  // namespace penstock::analysis::internal

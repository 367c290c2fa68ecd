#include "penstock/runtime/analysis/times/reader.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// "NaT" is what pandas prints.
constexpr std::string_view kNoTime[] = {"",     "NaT",  "nan", "NaN",
                                        "NA",   "N/A",  "n/a", "#N/A",
                                        "null", "NULL", "None"};

std::string DayOf(const WrittenTime& time) {
  return absl::FormatCivilTime(absl::CivilDay(1970) +
                               WholeUnits(time.seconds, kSecondsPerDay));
}

absl::Status Refusal(const WrittenTime& time, std::string_view text,
                     std::string_view why) {
  const std::string value =
      !text.empty() ? Quoted(text)
      : time.has_clock
          ? absl::FormatCivilTime(absl::CivilSecond(1970) + time.seconds)
          : DayOf(time);
  return absl::InvalidArgumentError(absl::StrCat(value, why));
}

std::string OwnZoneClause(std::string_view zone) {
  return absl::StrCat(
      " has ", zone,
      ", so its calendar fields need a zone; name one, as in "
      "in.Time(name, {.zone = \"Europe/Berlin\"}) or Hour(time, \"UTC\")");
}

}  // namespace

bool MeansNoTime(std::string_view text) {
  return std::ranges::find(kNoTime, text) != std::end(kNoTime);
}

absl::StatusOr<TimeReading> TimeReading::Of(const TimeOptions& options) {
  TimeReading reading = {options.format, Zone(), options.skipped,
                         options.repeated, options.invalid_is_null};
  if (!options.format.empty())
    PENSTOCK_RETURN_IF_ERROR(CheckTimeFormat(options.format));
  if (!options.zone.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(reading.zone, Zone::Load(options.zone));
  }
  return reading;
}

std::string TimeReading::Save() const {
  if (*this == TimeReading()) return "";
  return Encode(format, zone.ToTable(), skipped, repeated, invalid_is_null,
                refuses_bare, refuses_offsets);
}

std::optional<TimeReading> TimeReading::Load(std::string_view bytes) {
  if (bytes.empty()) return TimeReading();
  Decoder in(bytes);
  std::string format(in.GetText());
  std::optional<Zone> zone = Zone::FromTable(in.GetFrame());
  if (!zone || (!format.empty() && !CheckTimeFormat(format).ok()))
    return std::nullopt;
  TimeReading reading = {std::move(format),     *std::move(zone),
                         in.Get<ClockChange>(), in.Get<ClockChange>(),
                         in.Get<bool>(),        in.Get<bool>(),
                         in.Get<bool>()};
  if (!in.Done() ||
      std::max(reading.skipped, reading.repeated) > ClockChange::kLater) {
    return std::nullopt;
  }
  return reading;
}

TimeReader::TimeReader(TimeReading reading) : reading_(std::move(reading)) {}

// The options were checked when the input was made or loaded.
TimeReader::TimeReader(const Field& field)
    : TimeReader(TimeReading::Load(field.internal_options).value()) {
  const Conventions& fit = ConventionsOf(field);
  order_ = fit.DayOrderOf(field.name);
  if (fit.nulls && !fit.typed && !field.type.list) markers_ = *fit.nulls;
}

TimeReader::Result TimeReader::FromText(std::string_view text) const {
  text = absl::StripAsciiWhitespace(text);
  if (!reading_.format.empty()) {
    if (const auto time = ParseFormattedTime(text, reading_.format))
      return Place(*time, text);
    return Unreadable(text, absl::StrCat(" is not a time in the format ",
                                         Quoted(reading_.format)));
  }
  const Spelled spelled = ParseUsualTime(text);
  if (spelled.plain) return Place(*spelled.plain, text);
  if (spelled.IsTime()) return FromEitherOrder(spelled, text);
  if (spelled.short_year && !markers_.contains(std::string(text))) {
    return Refusal({}, text,
                   " has a year of two digits, which leaves its century and "
                   "the order of its parts open; give a format such as "
                   "\"%m/%d/%y\"");
  }
  return Unreadable(text,
                    " is not a date or a time such as 2024-01-31 or "
                    "2024-01-31 18:30:00; for another spelling, give a format");
}

TimeReader::Result TimeReader::FromEitherOrder(const Spelled& spelled,
                                               std::string_view text) const {
  const auto& [plain, day_first, month_first, short_year] = spelled;
  if (order_ == DayOrder::kDayFirst && day_first)
    return Place(*day_first, text);
  if (order_ == DayOrder::kMonthFirst && month_first)
    return Place(*month_first, text);
  if (markers_.contains(std::string(text))) return std::nullopt;
  if (order_ == DayOrder::kDayFirst || order_ == DayOrder::kMonthFirst) {
    return Refusal({}, text,
                   absl::StrCat(" has the ", day_first ? "day" : "month",
                                " first, but this column's dates have the ",
                                day_first ? "month" : "day", " first"));
  }
  if (!day_first || !month_first || day_first->seconds == month_first->seconds)
    return Place(day_first ? *day_first : *month_first, text);
  return Refusal(
      {}, text,
      absl::StrCat(" is ", DayOf(*day_first), " if the day is first, and ",
                   DayOf(*month_first),
                   " if the month is; give a format such as \"%d/%m/%Y\""));
}

TimeReader::Result TimeReader::Unreadable(std::string_view text,
                                          std::string_view why) const {
  if (reading_.invalid_is_null || MeansNoTime(text) ||
      markers_.contains(std::string(text))) {
    return std::nullopt;
  }
  return Refusal({}, text, why);
}

TimeReader::Result TimeReader::FromStored(const WrittenTime& time,
                                          std::string_view foreign_zone) const {
  if (time.seconds < kFirstSecond || time.seconds > kLastSecond) {
    if (reading_.invalid_is_null) return std::nullopt;
    return Refusal(time, "", kOutsideTheYears);
  }
  if (reading_.refuses_offsets && !foreign_zone.empty()) {
    return Refusal(time, "",
                   "Z" + OwnZoneClause("the zone " + Quoted(foreign_zone)));
  }
  return Place(time, "");
}

TimeReader::Result TimeReader::FromInstant(absl::Time time) const {
  const std::optional<int64_t> cell = TimeCellOf(time);
  if (cell || reading_.invalid_is_null) return cell;
  return absl::InvalidArgumentError(absl::StrCat(
      absl::FormatTime(time, absl::UTCTimeZone()), kOutsideTheYears));
}

TimeReader::Result TimeReader::Place(const WrittenTime& time,
                                     std::string_view text) const {
  if (reading_.refuses_offsets && time.offset.value_or(0) != 0)
    return Refusal(time, text, OwnZoneClause("an offset from UTC"));
  if (reading_.refuses_bare && !time.offset) {
    return Refusal(time, text,
                   " has no zone, but the function uses it in one; say which "
                   "clock it was read from, as in "
                   "in.Time(name, {.zone = \"UTC\"})");
  }
  std::optional<int64_t> seconds = time.seconds - time.offset.value_or(0);
  if (!time.offset && !reading_.zone.IsUtc()) {
    PENSTOCK_ASSIGN_OR_RETURN(seconds, InZone(time, text));
    if (!seconds) return std::nullopt;
  }
  const int64_t cell = *seconds * kMicrosPerSecond + time.micros;
  if (IsTimeCell(cell)) return cell;
  if (reading_.invalid_is_null) return std::nullopt;
  return Refusal(time, text, kOutsideTheYears);
}

// Returns the instant in seconds.
TimeReader::Result TimeReader::InZone(const WrittenTime& time,
                                      std::string_view text) const {
  const Zone::Instants instants = reading_.zone.InstantsOf(time.seconds);
  if (instants.shown == Zone::Instants::kOnce) return instants.earlier;
  // A date stands for its first instant, unless the zone left the whole day
  // out, as Samoa once did.
  const bool skipped = instants.shown == Zone::Instants::kSkipped;
  const bool day_is_lost =
      skipped && instants.reached - instants.earlier >= kSecondsPerDay;
  if (!time.has_clock && !day_is_lost) return instants.reached;
  switch (skipped ? reading_.skipped : reading_.repeated) {
    case ClockChange::kEarlier:
      return instants.earlier;
    case ClockChange::kLater:
      return instants.later;
    case ClockChange::kNull:
      return std::nullopt;
    case ClockChange::kError:
      break;
  }
  const std::string_view what = skipped ? "skipped" : "repeated";
  return Refusal(
      time, text,
      absl::StrCat(" is ", what, " by a change of the clock in ",
                   reading_.zone.name(),
                   "; if the zone is right, set the option '", what, "'"));
}

}  // namespace penstock::analysis::internal

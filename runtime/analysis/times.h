// Calendar fields, differences and cycles of times.
//
//   auto start = in.Time("start", {.zone = "America/Chicago"});
//   out.Add("weekday", OneHot(Weekday(start)));
//   out.Add("daytime", Cyclic(start, Cycle::kDay));
//   out.Add("minutes", SecondsBetween(start, in.Time("end")) / 60);
//
// Comparisons, Least(), Greatest(), Clip(), Where(), FillNull(), IsNull() and
// ToText() of mappers.h take times too, and an absl::Time is a literal. Null
// gives null. All but Cyclic() also work on lists, item by item.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/internal/arguments.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// A week starts on Monday. A month and a year have their true lengths.
enum class Cycle { kHour, kDay, kWeek, kMonth, kYear };

namespace internal {

template <typename A>
concept TimeArgument = ArgumentOf<A, absl::Time>;
template <typename T>
concept TimeOrTimes = std::same_as<typename Traits<T>::Item, absl::Time>;

NodePtr MakeCalendarField(std::string_view name, NodePtr time,
                          std::string_view zone);
NodePtr MakeDaysBetween(NodePtr from, NodePtr to, std::string_view zone);
NodePtr MakeLater(NodePtr time, absl::Duration duration);
NodePtr MakeToTime(NodePtr text, const TimeOptions& options);
NodePtr MakeTimeExtreme(bool latest, NodePtr time);

template <typename A>
Mapped<int64_t, A> CalendarField(std::string_view name, const A& time,
                                 std::string_view zone) {
  return Mapped<int64_t, A>(MakeCalendarField(name, ArgumentNode(time), zone));
}

}  // namespace internal

// Calendar fields. `zone` is an IANA name such as "Europe/Berlin", "UTC", or an
// offset such as "+05:30". By default it is the zone in the column's
// TimeOptions. If there is none, a time has the fields that it was written
// with. The fitted transform carries the zone's rules.

template <internal::TimeArgument A>
auto Year(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Year", time, zone);
}
// From 1 to 4.
template <internal::TimeArgument A>
auto Quarter(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Quarter", time, zone);
}
// From 1 to 12.
template <internal::TimeArgument A>
auto Month(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Month", time, zone);
}
// From 1 to 31.
template <internal::TimeArgument A>
auto Day(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Day", time, zone);
}
// From 0 for Monday to 6 for Sunday, as in pandas.
template <internal::TimeArgument A>
auto Weekday(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Weekday", time, zone);
}
// From 1 to 366.
template <internal::TimeArgument A>
auto DayOfYear(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("DayOfYear", time, zone);
}
// From 1 to 53. A week belongs to the IsoYear() in which its Thursday lies.
template <internal::TimeArgument A>
auto IsoWeek(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("IsoWeek", time, zone);
}
template <internal::TimeArgument A>
auto IsoYear(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("IsoYear", time, zone);
}
template <internal::TimeArgument A>
auto Hour(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Hour", time, zone);
}
template <internal::TimeArgument A>
auto Minute(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Minute", time, zone);
}
template <internal::TimeArgument A>
auto Second(const A& time, std::string_view zone = {}) {
  return internal::CalendarField("Second", time, zone);
}

// Differences.

// The time that has passed, which is negative if `to` is the earlier.
template <internal::TimeArgument A, internal::TimeArgument B>
auto SecondsBetween(const A& from, const B& to) {
  return internal::MapItems<double>("SecondsBetween", from, to);
}
// The days from one date to the other, whatever the clocks show.
template <internal::TimeArgument A, internal::TimeArgument B>
auto DaysBetween(const A& from, const B& to, std::string_view zone = {}) {
  return internal::Mapped<int64_t, A, B>(internal::MakeDaysBetween(
      internal::ArgumentNode(from), internal::ArgumentNode(to), zone));
}
template <internal::TimeOrTimes T>
Column<T> operator+(const Column<T>& time, absl::Duration duration) {
  return Column<T>(internal::MakeLater(time.internal_node(), duration));
}
template <internal::TimeOrTimes T>
Column<T> operator-(const Column<T>& time, absl::Duration duration) {
  return time + -duration;
}

// Cyclic encodings. Each gives the sine and the cosine of the place within the
// cycle, so that its end lies next to its start.

Column<std::vector<double>> Cyclic(const Column<absl::Time>& time, Cycle cycle,
                                   std::string_view zone = {});
// The cycle of a number starts at 0, as in Cyclic(degrees, 360).
Column<std::vector<double>> Cyclic(const Column<double>& x, double period);
Column<std::vector<double>> Cyclic(const Column<int64_t>& x, double period);

// Conversions.

// Reads text as Inputs::Time() does. But each value stands alone, so 1/2/2024
// needs a format.
template <internal::TextArgument A>
auto ToTime(const A& text, const TimeOptions& options = {}) {
  return internal::Mapped<absl::Time, A>(
      internal::MakeToTime(internal::ArgumentNode(text), options));
}
// These count from the start of 1970 in UTC, with fractions. NaN gives null.
template <internal::TimeArgument A>
auto ToUnixSeconds(const A& time) {
  return SecondsBetween(absl::UnixEpoch(), time);
}
template <internal::NumberOrInteger A>
auto FromUnixSeconds(const A& seconds) {
  return internal::Mapped<absl::Time, A>(internal::MakeItemwise(
      "FromUnixSeconds", Kind::kTime,
      {internal::WithNumbers(internal::ArgumentNode(seconds))}));
}

// Analyzers: the earliest and the latest time of all the data.

template <internal::TimeOrTimes T>
Column<absl::Time> Min(const Column<T>& time) {
  return Column<absl::Time>(
      internal::MakeTimeExtreme(/*latest=*/false, time.internal_node()));
}
template <internal::TimeOrTimes T>
Column<absl::Time> Max(const Column<T>& time) {
  return Column<absl::Time>(
      internal::MakeTimeExtreme(/*latest=*/true, time.internal_node()));
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_H_

#include "penstock/runtime/analysis/times.h"

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/mappers.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/times/zone.h"
#include "penstock/runtime/analysis/times/zone_guard.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

// Returns the zone that is named, or else the one that `time` was read in.
absl::StatusOr<Zone> ZoneFor(const NodePtr& time, std::string_view name) {
  if (!name.empty()) return Zone::Load(name);
  const std::vector<Zone> given = GivenZones(time);
  if (given.size() <= 1) return given.empty() ? Zone() : given[0];
  return absl::InvalidArgumentError(absl::StrCat(
      "its times are from the zones ", Quoted(given[0].name()), " and ",
      Quoted(given[1].name()), "; name the zone that you want"));
}

NodePtr MakeInZone(std::string_view name, Kind kind, NodePtr time,
                   const absl::StatusOr<Zone>& zone) {
  const Type type = {kind, time->type->list};
  if (!zone.ok()) {
    return MakeMistake(std::string(name), type, {std::move(time)},
                       std::string(zone.status().message()));
  }
  return MakeMapper(std::string(name), type,
                    {std::move(time), MakeConstant(kTable, zone->ToTable())});
}

// `turns` is the place within a cycle, from 0 to 1.
Column<std::vector<double>> OnCircle(const Column<double>& turns) {
  const Column<double> angle = turns * (2 * std::numbers::pi);
  return List({Sin(angle), Cos(angle)});
}

}  // namespace

NodePtr MakeTimeInput(std::string_view name, Type type,
                      const TimeOptions& options) {
  const absl::StatusOr<TimeReading> reading = TimeReading::Of(options);
  if (reading.ok()) return MakeInput(name, type, reading->Save());
  return MakeMistake("Time", type, {MakeInput(name, {Kind::kText})},
                     std::string(reading.status().message()));
}

NodePtr MakeToTime(NodePtr text, const TimeOptions& options) {
  const Type type = {Kind::kTime, text->type->list};
  const absl::StatusOr<TimeReading> reading = TimeReading::Of(options);
  if (reading.ok())
    return MakeMapper("ToTime", type, {std::move(text)}, reading->Save());
  return MakeMistake("ToTime", type, {std::move(text)},
                     std::string(reading.status().message()));
}

NodePtr MakeCalendarField(std::string_view name, NodePtr time,
                          std::string_view zone) {
  return MakeInZone(name, Kind::kInteger, time, ZoneFor(time, zone));
}

NodePtr MakeDaysBetween(NodePtr from, NodePtr to, std::string_view zone) {
  // The two dates are taken in one zone, which either time may bring along.
  const absl::StatusOr<Zone> common =
      ZoneFor(MakeItemwise("Least", Kind::kTime, {from, to}), zone);
  return MakeItemwise(
      "Subtract", Kind::kInteger,
      {MakeInZone("DayNumber", Kind::kInteger, std::move(to), common),
       MakeInZone("DayNumber", Kind::kInteger, std::move(from), common)});
}

NodePtr MakeLater(NodePtr time, absl::Duration duration) {
  const Type type = *time->type;
  if (absl::AbsDuration(duration) > absl::Seconds(kLastSecond - kFirstSecond)) {
    return MakeMistake("Later", type, {std::move(time)},
                       "the duration is longer than 10000 years");
  }
  return MakeMapper("Later", type, {std::move(time)},
                    Encode(absl::ToInt64Microseconds(duration)));
}

// Times are integers to an accumulator, so only the result's type differs.
NodePtr MakeTimeExtreme(bool latest, NodePtr time) {
  const NodePtr of_integers = analyzers::MakeStatistic(
      latest ? analyzers::Statistic::kMax : analyzers::Statistic::kMin,
      analyzers::Scope::kWhole,
      MakeInput("", {Kind::kInteger, time->type->list}));
  const auto extract =
      [of_integers](
          Accumulator& total,
          std::vector<std::string>& warnings) -> absl::StatusOr<Frame> {
    PENSTOCK_ASSIGN_OR_RETURN(const Frame integer,
                              of_integers->extraction(total, warnings));
    Frame result = {Array("value", {Kind::kTime})};
    integer[0].IsNull(0) ? result[0].AddNull()
                         : result[0].AddInteger(integer[0].integers()[0]);
    return result;
  };
  return MakeAnalyzer(of_integers->name, Type{Kind::kTime}, {std::move(time)},
                      of_integers->reduction, extract);
}

}  // namespace internal

Column<std::vector<double>> Cyclic(const Column<absl::Time>& time, Cycle cycle,
                                   std::string_view zone) {
  constexpr std::string_view kShares[] = {"ShareOfHour", "ShareOfDay",
                                          "ShareOfWeek", "ShareOfMonth",
                                          "ShareOfYear"};
  const internal::NodePtr& node = time.internal_node();
  return internal::OnCircle(Column<double>(
      internal::MakeInZone(kShares[static_cast<int>(cycle)], Kind::kNumber,
                           node, internal::ZoneFor(node, zone))));
}

Column<std::vector<double>> Cyclic(const Column<double>& x, double period) {
  if (std::isfinite(period) && period > 0)
    return internal::OnCircle(x % period / period);
  return Column<std::vector<double>>(internal::MakeMistake(
      "Cyclic", Type{Kind::kNumber, true}, {x.internal_node()},
      absl::StrCat("the period must be finite and above 0, not ", period)));
}

Column<std::vector<double>> Cyclic(const Column<int64_t>& x, double period) {
  return Cyclic(ToNumber(x), period);
}

}  // namespace penstock::analysis

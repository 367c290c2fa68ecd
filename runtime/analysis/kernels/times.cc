// The kernels of times.h.

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/times/zone.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// What the calendar and the clock of a zone show at some time.
class LocalTime {
 public:
  LocalTime(int64_t cell, const Zone& zone) {
    const int64_t instant = WholeUnits(cell, kMicrosPerSecond);
    const int64_t reading = instant + zone.OffsetAt(instant);
    day_ = WholeUnits(reading, kSecondsPerDay);
    second_ = RestOfUnit(reading, kSecondsPerDay);
    micros_ = RestOfUnit(cell, kMicrosPerSecond);
  }

  int64_t DayNumber() const { return day_; }
  int64_t Year() const { return int{Date().year()}; }
  int64_t Quarter() const { return (Month() + 2) / 3; }
  int64_t Month() const { return unsigned{Date().month()}; }
  int64_t Day() const { return unsigned{Date().day()}; }
  // Day 0 was a Thursday.
  int64_t Weekday() const { return RestOfUnit(day_ + 3, 7); }
  int64_t DayOfYear() const {
    const std::chrono::sys_days first = Date().year() / 1 / 1;
    return day_ - first.time_since_epoch().count() + 1;
  }
  int64_t IsoWeek() const { return (Thursday().DayOfYear() + 6) / 7; }
  int64_t IsoYear() const { return Thursday().Year(); }
  int64_t Hour() const { return second_ / 3600; }
  int64_t Minute() const { return second_ / 60 % 60; }
  int64_t Second() const { return second_ % 60; }

  double ShareOfHour() const { return WithFraction(second_ % 3600) / 3600; }
  double ShareOfDay() const { return WithFraction(second_) / kSecondsPerDay; }
  double ShareOfWeek() const { return ShareOfDays(Weekday(), 7); }
  double ShareOfMonth() const {
    const auto last = Date().year() / Date().month() / std::chrono::last;
    return ShareOfDays(Day() - 1, unsigned{last.day()});
  }
  double ShareOfYear() const {
    return ShareOfDays(DayOfYear() - 1, Date().year().is_leap() ? 366 : 365);
  }

 private:
  std::chrono::year_month_day Date() const {
    return std::chrono::sys_days(std::chrono::days(day_));
  }
  LocalTime Thursday() const {
    LocalTime thursday = *this;
    thursday.day_ += 3 - Weekday();
    return thursday;
  }
  double WithFraction(int64_t seconds) const {
    return static_cast<double>(seconds * kMicrosPerSecond + micros_) /
           kMicrosPerSecond;
  }
  double ShareOfDays(int64_t days_past, int64_t days) const {
    return WithFraction(days_past * kSecondsPerDay + second_) /
           static_cast<double>(days * kSecondsPerDay);
  }

  // The days since 1970, the second of that day, and its fraction.
  int64_t day_;
  int64_t second_;
  int64_t micros_;
};

// The operands are the times and the table of their zone.
template <auto kField>
KernelFactory CalendarKernel(Shape range = {}) {
  using T = std::invoke_result_t<decltype(kField), LocalTime>;
  return [range](const KernelCall& call) -> absl::StatusOr<Kernel> {
    if (call.operands.size() != 2 || !call.operands[1].constant ||
        call.operands[0].type != Type{Kind::kTime, call.type.list} ||
        call.type.kind != kKindOfCell<T>) {
      return BadCall();
    }
    std::optional<Zone> zone = Zone::FromTable(*call.operands[1].constant);
    if (!zone) return BadCall();
    const auto field =
        [zone = std::make_shared<const Zone>(*std::move(zone))](int64_t time) {
          return (LocalTime(time, *zone).*kField)();
        };
    const auto run = [field](OperandCells in, Buffer& out) {
      const Cells times = *in[0];
      T* values = out.Like<T>(times);
      for (size_t i = 0; i < times.size; ++i)
        values[i] = field(times.values<int64_t>()[i]);
      return absl::OkStatus();
    };
    const auto run_one = [field](const Register* const* in, Register& out) {
      out.Put(field(in[0]->Get<int64_t>()));
      out.present = in[0]->present;
      return true;
    };
    return Kernel{run,
                  {call.operands[0].shape.width, range.min_id, range.max_id},
                  run_one};
  };
}

// Lets a kernel of integers take times, and give them.
KernelFactory AlsoForTimes(KernelFactory of_integers) {
  return [of_integers = std::move(of_integers)](
             const KernelCall& call) -> absl::StatusOr<Kernel> {
    KernelCall plain = call;
    for (Operand& operand : plain.operands) {
      if (!operand.type || operand.type->kind != Kind::kTime)
        return of_integers(call);
      operand.type->kind = Kind::kInteger;
    }
    if (call.type.kind == Kind::kTime) plain.type.kind = Kind::kInteger;
    PENSTOCK_ASSIGN_OR_RETURN(Kernel kernel, of_integers(plain));
    kernel.shape = {kernel.shape.width};
    return kernel;
  };
}

// What lies under a null may be any integer, so the difference wraps around.
double SecondsFromTo(int64_t from, int64_t to) {
  const auto micros = static_cast<int64_t>(static_cast<uint64_t>(to) -
                                           static_cast<uint64_t>(from));
  return static_cast<double>(micros) / kMicrosPerSecond;
}

// Makes a kernel that gives a time for each value of its one operand. `convert`
// takes the operand's cells and an index, and gives a TimeReader::Result.
template <typename Convert>
absl::StatusOr<Kernel> ToTimes(const KernelCall& call, Kind from,
                               Convert convert) {
  if (!HasKinds(call, Kind::kTime, {from})) return BadCall();
  auto run = [convert = std::move(convert)](OperandCells in, Buffer& out) {
    const Cells cells = *in[0];
    auto* times = out.Like<int64_t>(cells);
    uint8_t* present = out.Present();
    for (size_t i = 0; i < cells.size; ++i) {
      std::optional<int64_t> time;
      if (cells.Has(i)) {
        PENSTOCK_ASSIGN_OR_RETURN(time, convert(cells, i));
      }
      times[i] = time.value_or(0);
      present[i] = time.has_value();
    }
    return absl::OkStatus();
  };
  return OverItems(call, {std::move(run)});
}

absl::StatusOr<Kernel> ToTimeKernel(const KernelCall& call) {
  std::optional<TimeReading> reading = TimeReading::Load(call.parameters);
  if (!reading) return BadCall();
  return ToTimes(
      call, Kind::kText,
      [reader = TimeReader(*std::move(reading))](const Cells& texts, size_t i) {
        return reader.FromText(texts.Text(i));
      });
}

absl::StatusOr<Kernel> FromUnixSecondsKernel(const KernelCall& call) {
  return ToTimes(call, Kind::kNumber,
                 [](const Cells& numbers, size_t i) -> TimeReader::Result {
                   const double seconds = numbers.values<double>()[i];
                   if (std::isnan(seconds)) return std::nullopt;
                   if (seconds < kFirstSecond || seconds >= kLastSecond + 1) {
                     return absl::OutOfRangeError(absl::StrCat(
                         seconds, " seconds after 1970", kOutsideTheYears,
                         "; divide milliseconds by 1000"));
                   }
                   const double whole = std::floor(seconds);
                   return static_cast<int64_t>(whole) * kMicrosPerSecond +
                          std::llround((seconds - whole) * kMicrosPerSecond);
                 });
}

absl::StatusOr<Kernel> LaterKernel(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto micros = parameters.Get<int64_t>();
  if (!parameters.Done()) return BadCall();
  return ToTimes(
      call, Kind::kTime,
      [micros](const Cells& times, size_t i) -> TimeReader::Result {
        int64_t sum = 0;
        if (!__builtin_add_overflow(times.values<int64_t>()[i], micros, &sum) &&
            IsTimeCell(sum)) {
          return sum;
        }
        return absl::OutOfRangeError(
            absl::StrCat("the result", kOutsideTheYears));
      });
}

absl::Status RunTimeToText(OperandCells in, Buffer& out) {
  out.text.Clear();
  auto* texts = out.Like<std::string_view>(*in[0]);
  auto& text = KeptState<std::string>(out);
  for (size_t i = 0; i < in[0]->size; ++i) {
    text.clear();
    AppendIsoTime(in[0]->values<int64_t>()[i], text);
    texts[i] = out.text.Copy(text);
  }
  return absl::OkStatus();
}

}  // namespace

void AddTimeKernels(KernelRegistry& kernels) {
  const auto range = [](int64_t low, int64_t high) {
    return Shape{.min_id = low, .max_id = high};
  };
  kernels["DayNumber"] = CalendarKernel<&LocalTime::DayNumber>();
  kernels["Year"] = CalendarKernel<&LocalTime::Year>();
  kernels["Quarter"] = CalendarKernel<&LocalTime::Quarter>(range(1, 4));
  kernels["Month"] = CalendarKernel<&LocalTime::Month>(range(1, 12));
  kernels["Day"] = CalendarKernel<&LocalTime::Day>(range(1, 31));
  kernels["Weekday"] = CalendarKernel<&LocalTime::Weekday>(range(0, 6));
  kernels["DayOfYear"] = CalendarKernel<&LocalTime::DayOfYear>(range(1, 366));
  kernels["IsoWeek"] = CalendarKernel<&LocalTime::IsoWeek>(range(1, 53));
  kernels["IsoYear"] = CalendarKernel<&LocalTime::IsoYear>();
  kernels["Hour"] = CalendarKernel<&LocalTime::Hour>(range(0, 23));
  kernels["Minute"] = CalendarKernel<&LocalTime::Minute>(range(0, 59));
  kernels["Second"] = CalendarKernel<&LocalTime::Second>(range(0, 59));
  kernels["ShareOfHour"] = CalendarKernel<&LocalTime::ShareOfHour>();
  kernels["ShareOfDay"] = CalendarKernel<&LocalTime::ShareOfDay>();
  kernels["ShareOfWeek"] = CalendarKernel<&LocalTime::ShareOfWeek>();
  kernels["ShareOfMonth"] = CalendarKernel<&LocalTime::ShareOfMonth>();
  kernels["ShareOfYear"] = CalendarKernel<&LocalTime::ShareOfYear>();

  kernels["ToTime"] = ToTimeKernel;
  kernels["FromUnixSeconds"] = FromUnixSecondsKernel;
  kernels["Later"] = LaterKernel;
  kernels["SecondsBetween"] = AlsoForTimes(ItemKernel<SecondsFromTo>);
  for (const char* name : {"Equal", "NotEqual", "Less", "LessOrEqual", "Least",
                           "Greatest", "Clip"}) {
    KernelFactory& factory = kernels.at(name);
    factory = AlsoForTimes(factory);
  }
  KernelFactory& to_text = kernels.at("ToText");
  to_text = [of_others =
                 to_text](const KernelCall& call) -> absl::StatusOr<Kernel> {
    if (!HasKinds(call, Kind::kText, {Kind::kTime})) return of_others(call);
    return OverItems(call, {RunTimeToText});
  };
}

}  // namespace penstock::analysis::internal

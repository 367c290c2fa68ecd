#include "penstock/runtime/analysis/times.h"

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/runtime/analysis/times/zone.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::HasSubstr;
using testing::Kept;
using testing::Transformed;

Frame Times(std::string_view rows) { return {Data<absl::Time>("t", rows)}; }

// Returns the time that `text` is read as, or the error.
std::string Read(std::string_view text, const TimeOptions& options = {}) {
  const auto fitted =
      Fit([&](Inputs& in,
              Outputs& out) { out.Add("t", ToText(in.Time("t", options))); },
          {});
  if (!fitted.ok()) return std::string(fitted.status().message());
  Row row(FittedTransform::FromBytes(fitted->ToBytes()).value());
  row.Set("t", text);
  if (const absl::Status status = row.Run(); !status.ok())
    return std::string(status.message());
  return std::string(row.Get<std::string>("t").value().value_or("null"));
}

TEST(TimeTextTest, ReadsTheUsualSpellings) {
  for (const char* text :
       {"2024-01-31", "2024/01/31", "2024.1.31", "20240131", "31.01.2024",
        "31/1/2024", "1/31/2024", "01-31-2024", "31 Jan 2024", "31-JAN-2024",
        "January 31, 2024", " 2024-01-31 ", "1/31/2024 12:00 AM",
        "2024-01-30T16:00-08"}) {
    EXPECT_EQ(Read(text), "2024-01-31T00:00:00Z") << text;
  }
  for (const char* text :
       {"2024-01-31T18:30", "2024-01-31 18:30:00.000", "20240131T183000Z",
        "2024-01-31 18:30:00 UTC", "2024-02-01T00:00:00+05:30",
        "2024-01-31 13:30 -0500", "1/31/2024 6:30 PM",
        "1/31/2024, 6:30:00\u202fpm", "31.01.2024 18:30"}) {
    EXPECT_EQ(Read(text), "2024-01-31T18:30:00Z") << text;
  }
  EXPECT_EQ(Read("2024-01-31 12 PM"), "2024-01-31T12:00:00Z");
  EXPECT_EQ(Read("1969-12-31 23:59:59,123456789"),
            "1969-12-31T23:59:59.123456Z");
  EXPECT_EQ(Read("5/5/2024"), "2024-05-05T00:00:00Z");
  EXPECT_EQ(Read("0001-01-01"), "0001-01-01T00:00:00Z");
  EXPECT_EQ(Read("9999-12-31 23:00-05:00"), "10000-01-01T04:00:00Z");
  for (const char* text : {"", "NaT", "NA"}) EXPECT_EQ(Read(text), "null");
}

TEST(TimeTextTest, RefusesWhatIsNoTime) {
  for (const char* text :
       {"2023-02-29", "2024-13-01", "0000-00-00", "2024-01-31 24:00",
        "2024-01-31 10:60", "2024-01-31 13:00 PM", "2024-01-31 10",
        "2024-01-31 10:00 EST", "2024-01/31", "2024-01-311", "31/31/2024",
        "1706659200", "10:30", "2024-01-31 10:00+24:00"}) {
    EXPECT_THAT(Read(text),
                HasSubstr(absl::StrCat("the input 't': '", text,
                                       "' is not a date or a time")));
    EXPECT_EQ(Read(text, {.invalid_is_null = true}), "null");
  }
}

TEST(TimeTextTest, NamesAnAmbiguity) {
  EXPECT_THAT(Read("1/2/2024", {.invalid_is_null = true}),
              HasSubstr("'1/2/2024' is 2024-02-01 if the day is first, and "
                        "2024-01-02 if the month is"));
  EXPECT_THAT(Read("1/31/24"), HasSubstr("has a year of two digits"));
}

TEST(TimeTextTest, FollowsAFormat) {
  EXPECT_EQ(Read("1/2/24", {.format = "%m/%d/%y"}), "2024-01-02T00:00:00Z");
  EXPECT_EQ(Read("1/2/69", {.format = "%d/%m/%y"}), "1969-02-01T00:00:00Z");
  EXPECT_EQ(Read("2024-366", {.format = "%Y-%j"}), "2024-12-31T00:00:00Z");
  EXPECT_EQ(Read("202402", {.format = "%Y%m"}), "2024-02-01T00:00:00Z");
  EXPECT_EQ(Read("Wed, 31 Jan 2024 07:05:09.5 pm +0100",
                 {.format = "%a, %d %b %Y %I:%M:%S.%f %p %z"}),
            "2024-01-31T18:05:09.5Z");
  EXPECT_THAT(Read("2023-366", {.format = "%Y-%j"}),
              HasSubstr("is not a time in the format '%Y-%j'"));
  EXPECT_THAT(Read("", {.format = "%F %Q"}),
              HasSubstr("has the unknown field '%Q'"));
  EXPECT_THAT(Read("", {.format = "%Y-%M-%d"}), HasSubstr("one month (%m)"));
  EXPECT_THAT(Read("", {.format = "%F %I:%M"}), HasSubstr("%I and %p"));
}

TEST(TimeZoneTest, SettlesSkippedAndRepeatedReadings) {
  const std::string zone = "Europe/Berlin";
  EXPECT_EQ(Read("2024-07-01 09:00", {.zone = zone}), "2024-07-01T07:00:00Z");
  EXPECT_EQ(Read("2024-07-01 09:00Z", {.zone = zone}), "2024-07-01T09:00:00Z");
  EXPECT_EQ(Read("2024-07-01 09:00", {.zone = "-03:30"}),
            "2024-07-01T12:30:00Z");

  const char* skipped = "2024-03-31 02:30";
  EXPECT_THAT(
      Read(skipped, {.zone = zone}),
      HasSubstr("is skipped by a change of the clock in Europe/Berlin"));
  EXPECT_EQ(Read(skipped, {.zone = zone, .skipped = ClockChange::kNull}),
            "null");
  EXPECT_EQ(Read(skipped, {.zone = zone, .skipped = ClockChange::kEarlier}),
            "2024-03-31T00:30:00Z");
  EXPECT_EQ(Read(skipped, {.zone = zone, .skipped = ClockChange::kLater}),
            "2024-03-31T01:30:00Z");

  const char* repeated = "2024-10-27 02:30";
  EXPECT_EQ(Read(repeated, {.zone = zone}), "2024-10-27T00:30:00Z");
  EXPECT_EQ(Read(repeated, {.zone = zone, .repeated = ClockChange::kLater}),
            "2024-10-27T01:30:00Z");
  EXPECT_THAT(Read(repeated, {.zone = zone, .repeated = ClockChange::kError}),
              HasSubstr("is repeated by"));
}

TEST(TimeZoneTest, ADateIsTheFirstInstantOfItsDay) {
  // That day began at 01:00.
  EXPECT_EQ(Read("2018-11-04", {.zone = "America/Sao_Paulo"}),
            "2018-11-04T03:00:00Z");
  EXPECT_THAT(Read("2011-12-30", {.zone = "Pacific/Apia"}),
              HasSubstr("is skipped"));
}

TEST(TimeZoneTest, RefusesAnUnknownZone) {
  for (const char* zone :
       {"Europe/Atlantis", "localtime", "/etc/localtime", "UTC+01"}) {
    EXPECT_THAT(Read("", {.zone = zone}),
                HasSubstr(absl::StrCat("output 't': Time(t): the time zone '",
                                       zone, "' is unknown")));
  }
  EXPECT_THAT(Transformed(
                  [](Inputs& in, Outputs& out) {
                    out.Add("h", Hour(in.Time("t"), "Berlin"));
                  },
                  Times("[]")),
              HasSubstr("Hour(t): the time zone 'Berlin' is unknown"));
}

TEST(TimeZoneTest, AgreesWithAbseilInAllYears) {
  std::mt19937_64 random(1);
  for (const char* name :
       {"America/New_York", "Australia/Lord_Howe", "Africa/Casablanca"}) {
    absl::TimeZone theirs;
    ASSERT_TRUE(absl::LoadTimeZone(name, &theirs));
    const internal::Zone ours = internal::Zone::Load(name).value();
    for (int i = 0; i < 20'000; ++i) {
      const int64_t instant =
          static_cast<int64_t>(random() % 260'000'000'000) - 7'000'000'000;
      const int offset = theirs.At(absl::FromUnixSeconds(instant)).offset;
      ASSERT_EQ(ours.OffsetAt(instant), offset) << name << " at " << instant;
      const internal::Zone::Instants back = ours.InstantsOf(instant + offset);
      ASSERT_TRUE(back.earlier == instant || back.later == instant)
          << name << " at " << instant;
    }
  }
}

// Returns the hour that `function` gives for `text`, or the error.
std::string HourOf(std::string_view text,
                   Column<int64_t> (*function)(Inputs&)) {
  Row row(Fit([&](Inputs& in, Outputs& out) { out.Add("h", function(in)); }, {})
              .value());
  row.Set("t", text);
  row.Set("u", text);
  if (const absl::Status status = row.Run(); !status.ok())
    return std::string(status.message());
  return absl::StrCat(row.Get<int64_t>("h").value().value());
}

TEST(TimeZoneTest, ShiftsNoValueUnseen) {
  const auto as_written = [](Inputs& in) { return Hour(in.Time("t")); };
  EXPECT_EQ(HourOf("2024-07-01 09:00", as_written), "9");
  EXPECT_EQ(HourOf("2024-07-01 09:00Z", as_written), "9");
  EXPECT_THAT(HourOf("2024-07-01 09:00+02:00", as_written),
              HasSubstr("its calendar fields need a zone"));

  const auto in_berlin = [](Inputs& in) {
    return Hour(in.Time("t") + absl::Hours(1), "Europe/Berlin");
  };
  EXPECT_EQ(HourOf("2024-07-01 09:00Z", in_berlin), "12");
  EXPECT_THAT(HourOf("2024-07-01 09:00", in_berlin), HasSubstr("has no zone"));

  const auto from_utc = [](Inputs& in) {
    return Hour(in.Time("t", {.zone = "UTC"}), "Europe/Berlin");
  };
  EXPECT_EQ(HourOf("2024-07-01 09:00", from_utc), "11");

  const auto local = [](Inputs& in) {
    return Hour(in.Time("t", {.zone = "Europe/Berlin"}));
  };
  EXPECT_EQ(HourOf("2024-07-01 09:00", local), "9");
  EXPECT_EQ(HourOf("2024-07-01 09:00Z", local), "11");

  const auto mixed = [](Inputs& in) {
    return ToInteger(in.Time("t", {.zone = "Europe/Berlin"}) < in.Time("u"));
  };
  EXPECT_THAT(HourOf("2024-07-01 09:00", mixed),
              HasSubstr("the input 'u': '2024-07-01 09:00' has no zone"));
}

TEST(TimeZoneTest, RefusesZonesThatDisagree) {
  EXPECT_THAT(Plan::Of([](Inputs& in, Outputs& out) {
                out.Add("d", DaysBetween(in.Time("a", {.zone = "UTC"}),
                                         in.Time("b", {.zone = "Asia/Tokyo"})));
              })
                  .status()
                  .message(),
              HasSubstr("name the zone that you want"));
  EXPECT_THAT(Plan::Of([](Inputs& in, Outputs& out) {
                out.Add("a", in.Time("t"));
                out.Add("b", in.Time("t", {.zone = "UTC"}));
              })
                  .status()
                  .message(),
              HasSubstr("'t' is read as a time with two sets of options"));
}

TEST(CalendarTest, GivesEachField) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto t = in.Time("t", {.zone = "Asia/Kathmandu"});
    out.Add("date", List({Year(t), Quarter(t), Month(t), Day(t)}));
    out.Add("week", List({Weekday(t), DayOfYear(t), IsoWeek(t), IsoYear(t)}));
    out.Add("clock", List({Hour(t), Minute(t), Second(t), Hour(t, "UTC")}));
    out.Add("hot", Length(OneHot(Weekday(t))));
  };
  EXPECT_EQ(
      Transformed(
          function,
          Times("[2020-12-31T18:15:07Z, 1969-12-28T23:59:59.5Z, null]")),
      "date: [[2021, 1, 1, 1], [1969, 4, 12, 29], [null, null, null, null]]\n"
      "week: [[4, 1, 53, 2020], [0, 363, 1, 1970], [null, null, null, null]]\n"
      "clock: [[0, 0, 7, 18], [5, 29, 59, 23], [null, null, null, null]]\n"
      "hot: [7, 7, null]");
}

TEST(CalendarTest, CountsSecondsAndDaysOverAChangeOfTheClock) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto t = in.Time("t", {.zone = "Europe/Berlin"});
    out.Add("hours", SecondsBetween(Min(t), t) / 3600);
    out.Add("days", DaysBetween(t, Max(t)));
    out.Add("before", t - absl::Milliseconds(1));
    out.Add("same", FromUnixSeconds(ToUnixSeconds(t)) == t);
  };
  EXPECT_EQ(
      Transformed(function,
                  Times("[2024-03-31T00:00+01, null, 2024-04-01T00:00+02]")),
      "hours: [0, null, 23]\n"
      "days: [1, null, 0]\n"
      "before: [2024-03-30T22:59:59.999Z, null, 2024-03-31T21:59:59.999Z]\n"
      "same: [true, null, true]");
}

TEST(CalendarTest, ComparesChoosesAndFills) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto t = in.Time("t");
    const absl::Time epoch = absl::UnixEpoch();
    out.Add("late", t > epoch);
    out.Add("null", IsNull(t));
    out.Add("filled", FillNull(t, Max(t)));
    out.Add("least", Least(t, epoch));
    out.Add("clipped", Year(Clip(t, epoch, epoch + absl::Hours(9000))));
    out.Add("chosen", Year(Where(t != Min(t), t, epoch)));
  };
  EXPECT_EQ(Transformed(function, Times("[1960-01-01, null, 2000-01-01]")),
            "late: [false, null, true]\n"
            "null: [false, true, false]\n"
            "filled: [1960-01-01T00:00:00Z, 2000-01-01T00:00:00Z, "
            "2000-01-01T00:00:00Z]\n"
            "least: [1960-01-01T00:00:00Z, null, 1970-01-01T00:00:00Z]\n"
            "clipped: [1970, null, 1971]\n"
            "chosen: [1970, null, 2000]");
}

TEST(CalendarTest, WorksOnLists) {
  const Frame data = {Data<std::vector<absl::Time>>(
      "t", "[[2024-02-01, null, 2024-03-01], null]")};
  EXPECT_EQ(Transformed(
                [](Inputs& in, Outputs& out) {
                  const auto t = in.Times("t");
                  out.Add("month", Month(t));
                  out.Add("days", DaysBetween(ItemAt(t, 0), t));
                },
                data),
            "month: [[2, null, 3], null]\ndays: [[0, null, 29], null]");
  EXPECT_THAT(Kept([](Inputs& in,
                      Outputs& out) { out.Keep("last", Max(in.Times("t"))); },
                   data),
              HasSubstr("[2024-03-01T00:00:00Z]"));
}

TEST(CalendarTest, EncodesCycles) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto t = in.Time("t");
    // The sums hide the sign of a rounded zero.
    const auto add = [&](const char* name, const auto& x) {
      out.Add(name, Round(x * 1000) + 0.0);
    };
    add("hour", Cyclic(t, Cycle::kHour));
    add("day", Cyclic(t, Cycle::kDay, "UTC"));
    add("week", Cyclic(t, Cycle::kWeek));
    add("month", Cyclic(t, Cycle::kMonth));
    add("year", Cyclic(t, Cycle::kYear));
    add("number", Cyclic(Month(t), 8));
  };
  // It is a Thursday, and the middle of a month of 29 days.
  EXPECT_EQ(Transformed(function, Times("[2024-02-15T12:00, null]")),
            "hour: [[0, 1000], [null, null]]\n"
            "day: [[0, -1000], [null, null]]\n"
            "week: [[0, -1000], [null, null]]\n"
            "month: [[0, -1000], [null, null]]\n"
            "year: [[704, 710], [null, null]]\n"
            "number: [[1000, 0], [null, null]]");
}

TEST(CalendarTest, ConvertsTextAndRefusesTimesOutOfRange) {
  const Frame data = {Data<std::string>("s", R"(["2.1.24", "x", null])"),
                      Data<double>("x", "[nan, 1.7e12, 0]")};
  EXPECT_EQ(Transformed(
                [](Inputs& in, Outputs& out) {
                  out.Add("t", ToTime(in.Text("s"), {.format = "%d.%m.%y",
                                                     .invalid_is_null = true}));
                },
                data),
            "t: [2024-01-02T00:00:00Z, null, null]");
  EXPECT_THAT(Transformed(
                  [](Inputs& in, Outputs& out) {
                    out.Add("t", FromUnixSeconds(in.Number("x")));
                  },
                  data),
              HasSubstr("1.7e+12 seconds after 1970 is outside the years"));
  EXPECT_THAT(Transformed(
                  [](Inputs& in, Outputs& out) {
                    out.Add("t", in.Time("t") + absl::Hours(24 * 800));
                  },
                  Times("[9999-12-31]")),
              HasSubstr("the result is outside the years"));
}

TEST(TimeRowTest, TakesAndGivesTimes) {
  const FittedTransform fitted =
      Fit(
          [](Inputs& in, Outputs& out) {
            out.Add("next", in.Time("t") + absl::Seconds(1));
            out.Add("all", in.Times("list"));
          },
          {})
          .value();
  const auto t = RowInput<absl::Time>::Find(fitted, "t").value();
  const auto next = RowOutput<absl::Time>::Find(fitted, "next").value();
  Row row(fitted);
  row.Set(t, absl::FromUnixNanos(-1));
  row.Set("list",
          std::vector<std::optional<std::string>>{std::nullopt, "1970-01-02"});
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get(next).value(), absl::FromUnixMicros(999'999));
  const auto all = row.Get<std::vector<absl::Time>>("all").value().value();
  EXPECT_EQ(all[0], std::nullopt);
  EXPECT_EQ(all[1], absl::FromUnixSeconds(86'400));

  row.Set(t, std::optional<absl::Time>());
  row.Set("list", std::vector{absl::UnixEpoch()});
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get(next).value(), std::nullopt);

  row.Set(t, absl::InfiniteFuture());
  row.SetNull("list");
  EXPECT_THAT(row.Run().message(),
              HasSubstr("the input 't': infinite-future is outside the years"));
}

}  // namespace
}  // namespace penstock::analysis

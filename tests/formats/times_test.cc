// Opens a stored transform of times, on a machine with no zone data. README.md
// says how the sample was made.

#include <cstdlib>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

constexpr char kSample[] = "tests/formats/testdata/v2/fitted_times";

// The function of the sample. It must stay as it is.
void Preprocess(Inputs& in, Outputs& out) {
  const auto t = in.Time(
      "t", {.zone = "Australia/Lord_Howe", .skipped = ClockChange::kLater});
  const auto due = in.Time("due", {.format = "%y%m%d", .zone = "+10:30"});
  out.Add("time", t);
  out.Add("date", List({Year(t), Quarter(t), Month(t), Day(t), Weekday(t),
                        DayOfYear(t), IsoWeek(t), IsoYear(t)}));
  out.Add("clock", List({Hour(t), Minute(t), Second(t), Hour(t, "UTC")}));
  out.Add("sines", Round(1000 * List({ItemAt(Cyclic(t, Cycle::kHour), 0),
                                      ItemAt(Cyclic(t, Cycle::kDay), 0),
                                      ItemAt(Cyclic(t, Cycle::kWeek), 0),
                                      ItemAt(Cyclic(t, Cycle::kMonth), 0),
                                      ItemAt(Cyclic(t, Cycle::kYear), 0)})));
  out.Add("days", DaysBetween(Min(t), due, "+10:30"));
  out.Add("late", t > due + absl::Hours(12));
  out.Add("again", ToTime(ToText(FromUnixSeconds(ToUnixSeconds(due)))));
}

Dataset Input() { return CsvFile("tests/formats/testdata/inputs/times.csv"); }

void ExpectTheSampleResults(const FittedTransform& fitted) {
  std::string text;
  const Frame frame = testing::Apply(fitted, Input()).value();
  for (const Array& array : frame)
    absl::StrAppend(&text, array.name(), ": ", ToString(array), "\n");
  // The second row is skipped by the clock, and the third lies beyond the
  // zone's table.
  EXPECT_EQ(text,
            "time: [2024-01-31T07:10:05Z, 2024-10-05T15:45:00Z, "
            "2999-02-01T01:05:00Z]\n"
            "date: [[2024, 1, 1, 31, 2, 31, 5, 2024], [2024, 4, 10, 6, 6, 280, "
            "40, 2024], [2999, 1, 2, 1, 4, 32, 5, 2999]]\n"
            "clock: [[18, 10, 5, 7], [2, 45, 0, 15], [12, 5, 0, 1]]\n"
            "sines: [[870, -999, 619, -49, 504], [-1000, 659, -714, 861, "
            "-997], [500, -22, -784, 113, 516]]\n"
            "days: [1, 248, null]\n"
            "late: [false, true, null]\n"
            "again: [2024-01-31T13:30:00Z, 2024-10-04T13:30:00Z, null]\n");
}

// Abseil keeps the zones that it has loaded, so this runs in a new process.
void OpenWithNoZoneData() {
  setenv("TZDIR", ::testing::TempDir().c_str(), 1);
  EXPECT_THAT(Plan::Of(Preprocess).status().message(),
              ::testing::HasSubstr("this machine has no zone data"));
  const FittedTransform fitted = FittedTransform::Load(kSample).value();
  ExpectTheSampleResults(fitted);
  Row row(fitted);
  row.Set("t", "1.7.2050 12:00");
  row.SetNull("due");
  EXPECT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get<absl::Time>("time").value(),
            absl::FromCivil(absl::CivilMinute(2050, 7, 1, 1, 30),
                            absl::UTCTimeZone()));
  std::exit(::testing::Test::HasFailure());
}

TEST(StoredTimesDeathTest, OpenWithNoZoneData) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(OpenWithNoZoneData(), ::testing::ExitedWithCode(0), "");
}

TEST(StoredTimesTest, WritesWhatTheSampleHolds) {
  const FittedTransform fitted = Fit(Preprocess, {Input()}).value();
  ASSERT_EQ(fitted.Save(::testing::TempDir() + "/fitted_times"),
            absl::OkStatus());
  ExpectTheSampleResults(fitted);
}

}  // namespace
}  // namespace penstock::analysis

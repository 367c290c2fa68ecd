// save_calendar OUTPUT ZONE saves a transform that gives the calendar fields of
// the instant "t" in a zone. It also gives the instants of the clock readings
// "stored" and "text", as Python's fold 0 and fold 1 do.

#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/analysis.h"

int main(int argc, char** argv) {
  namespace analysis = penstock::analysis;
  if (argc != 3) return 2;
  const std::string zone = argv[2];
  const auto function = [&](analysis::Inputs& in, analysis::Outputs& out) {
    const auto t = in.Time("t");
    out.Add("fields",
            analysis::List({Year(t, zone), Quarter(t, zone), Month(t, zone),
                            Day(t, zone), Weekday(t, zone), DayOfYear(t, zone),
                            IsoWeek(t, zone), IsoYear(t, zone), Hour(t, zone),
                            Minute(t, zone), Second(t, zone)}));
    constexpr auto kEarlier = analysis::ClockChange::kEarlier;
    constexpr auto kLater = analysis::ClockChange::kLater;
    out.Add("fold0",
            in.Time("stored",
                    {.zone = zone, .skipped = kLater, .repeated = kEarlier}));
    out.Add("fold1",
            in.Time("text",
                    {.zone = zone, .skipped = kEarlier, .repeated = kLater}));
  };
  const absl::StatusOr<analysis::FittedTransform> fitted =
      analysis::Fit(function, {});
  const absl::Status status =
      fitted.ok() ? fitted->Save(argv[1]) : fitted.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

#include <cerrno>
#include <fstream>
#include <random>

#include "absl/status/status.h"
#include "examples/quickstart/steps/make_sample.body.h"

absl::Status RunMakeSample(const MakeSampleArgs&, MakeSampleResults& out) {
  constexpr struct {
    const char* label;
    double x;
    double y;
    const char* colour;
  } kCentres[] = {{"left", -2, 0, "red"},
                  {"right", 2, 0, "green"},
                  {"top", 0, 3.5, "blue"}};
  std::mt19937 random(1);
  std::normal_distribution<double> noise;

  std::ofstream csv(out.csv.path);
  csv << "x,y,colour,label\n";
  for (int i = 0; i < 200; ++i) {
    for (const auto& [label, x, y, colour] : kCentres) {
      csv << x + noise(random) << ',' << y + noise(random) << ','
          << (i % 4 == 0 ? colour : "grey") << ',' << label << '\n';
    }
  }
  csv.close();
  if (!csv) return absl::ErrnoToStatus(errno, "cannot write " + out.csv.path);
  return absl::OkStatus();
}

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
  } kCentres[] = {{"left", -2, 0}, {"right", 2, 0}, {"top", 0, 3.5}};
  std::mt19937 random(1);
  std::normal_distribution<double> noise;

  std::ofstream csv(out.csv.path);
  csv << "x,y,label\n";
  for (int i = 0; i < 200; ++i) {
    for (const auto& [label, x, y] : kCentres) {
      csv << x + noise(random) << ',' << y + noise(random) << ',' << label
          << '\n';
    }
  }
  csv.close();
  if (!csv) return absl::ErrnoToStatus(errno, "cannot write " + out.csv.path);
  return absl::OkStatus();
}

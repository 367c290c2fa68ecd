// Lesson 5: applies a fitted transform to one row, as a server would.

#include <iostream>

#include "absl/strings/numbers.h"
#include "penstock/runtime/analysis/row.h"

namespace analysis = penstock::analysis;

absl::Status Serve(const char* file, double km, const char* city) {
  auto fitted = analysis::FittedTransform::Load(file);
  if (!fitted.ok()) return fitted.status();

  analysis::Row row(*fitted);
  row.Set("km", km);
  row.Set("city", city);
  if (absl::Status status = row.Run(); !status.ok()) return status;

  auto scaled = row.Get<double>("km_scaled");
  if (!scaled.ok()) return scaled.status();
  auto id = row.Get<int64_t>("city_id");
  if (!id.ok()) return id.status();
  std::cout << scaled->value_or(0) << " " << id->value_or(-1) << "\n";
  return absl::OkStatus();
}

int main(int argc, char** argv) {
  double km = 0;
  if (argc != 4 || !absl::SimpleAtod(argv[2], &km)) {
    std::cerr << "usage: serve FITTED KM CITY\n";
    return 2;
  }
  const absl::Status status = Serve(argv[1], km, argv[3]);
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

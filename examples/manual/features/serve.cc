// Applies trips.fitted to one row, as a server would.

#include <iostream>

#include "penstock/runtime/analysis/row.h"

using penstock::analysis::FittedTransform;
using penstock::analysis::Row;

absl::Status Serve() {
  auto fitted = FittedTransform::Load("trips.fitted");
  if (!fitted.ok()) return fitted.status();

  Row row(*fitted);
  row.Set("km", 8);
  row.Set("city", "Quito");
  if (absl::Status status = row.Run(); !status.ok()) return status;
  std::cout << row.Get<double>("km_scaled").value().value_or(0) << " "
            << row.Get<int64_t>("city_id").value().value_or(-1) << "\n";
  return absl::OkStatus();
}

int main() {
  const absl::Status status = Serve();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

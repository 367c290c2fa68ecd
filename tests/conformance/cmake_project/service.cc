// service FITTED LOGS serves the row x = 15, and logs the result as a scalar.

#include <iostream>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/tensorboard/writer.h"

absl::Status Serve(const char* path, const char* logs) {
  const auto fitted = penstock::analysis::FittedTransform::Load(path);
  if (!fitted.ok()) return fitted.status();
  penstock::analysis::Row row(*fitted);
  row.Set("x", 15.0);
  if (absl::Status status = row.Run(); !status.ok()) return status;
  const auto scaled = row.Get<double>("scaled");
  if (!scaled.ok()) return scaled.status();
  penstock::tensorboard::Writer writer(logs);
  writer.Scalar("scaled", 7, scaled->value());
  return writer.Flush();
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const absl::Status status = Serve(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}

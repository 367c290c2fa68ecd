// Logs the points that test_tensorboard.py expects TensorBoard to serve.

#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/writer.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: log_scalars DIR\n";
    return 2;
  }
  const std::string folder = argv[1];

  penstock::tensorboard::Writer writer(folder + "/writer");
  for (int step = 0; step < 10000; ++step) {
    writer.Scalar("train/loss", step, step / 4.0);
  }
  int step = 0;
  for (const double value : {0.0, std::nan(""), HUGE_VAL, -1e300}) {
    writer.Scalar("odd values", step++, value);
  }
  writer.Scalar("損失 \"a\" & b", int64_t{1} << 40, 1);
  writer.Scalar(std::string(300, 'x'), -1, 2);
  absl::Status status = writer.Flush();

  for (step = 0; step < 3; ++step) {
    status.Update(penstock::tensorboard::LogScalar(folder + "/one-call",
                                                   "accuracy", step, step));
  }
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}

// Reads the COUNT scalars that write_events logged, and prints the cost.

#include <cstdint>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/reader.h"
#include "penstock/runtime/tensorboard/value.h"
#include "penstock/tests/benchmarks/print_cost.h"

namespace tb = penstock::tensorboard;

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: read_events DIR COUNT\n";
    return 2;
  }
  int64_t right = 0;
  const absl::Status status = penstock::PrintCost([&] {
    return tb::Reader(argv[1]).Read([&](const tb::Value& value) {
      right += value.step == right && value.scalar == static_cast<float>(right);
    });
  });
  if (!status.ok() || right != std::stoll(argv[2])) {
    std::cerr << "read " << right << " right scalars: " << status << "\n";
    return 1;
  }
}

// log_live URI COUNT logs that many points as fast as it can, says so, and
// gives the store two seconds to take them.

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/live/writer.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  penstock::tensorboard::LiveWriter log(
      argv[1], {.interval = std::chrono::milliseconds(20),
                .close_timeout = std::chrono::seconds(2)});
  const int64_t count = std::stoll(argv[2]);
  for (int64_t step = 0; step < count; ++step) log.Scalar("y", step, 1);
  std::cout << "logged\n" << std::flush;
  // The test may look at this process until it closes this input.
  std::cin.get();
  const absl::Status status = log.Close();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <system_error>
#include <thread>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/live/writer.h"
#include "tests/integration/boards/log_curve.body.h"

absl::Status RunLogCurve(const LogCurveArgs& in, LogCurveResults& out) {
  penstock::tensorboard::LiveWriter log(out.logs);
  for (int64_t step = in.first; step < in.first + in.steps; ++step) {
    log.Scalar("y", step, in.level);
    std::this_thread::sleep_for(std::chrono::duration<double>(in.pause));
  }
  std::error_code error;
  while (!in.watch.empty() &&
         std::filesystem::directory_iterator(in.watch, error) ==
             std::filesystem::directory_iterator()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (in.fails) return absl::AbortedError("it was told to fail");
  out.next = in.first + in.steps;
  return log.Close();
}

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "examples/training/train.body.h"
#include "penstock/runtime/component/checkpoint.h"
#include "penstock/runtime/tensorboard/live/writer.h"

namespace {

// A point that descends x² + 20y², and its speed.
struct Point {
  int64_t epoch = 0;
  double x = 1;
  double y = 1;
  double dx = 0;
  double dy = 0;

  double Loss() const { return x * x + 20 * y * y; }

  void Step(const TrialData& trial) {
    const double kept = trial.optimizer == Optimizer::kMomentum ? 0.9 : 0;
    x += dx = kept * dx - trial.rate * 2 * x;
    y += dy = kept * dy - trial.rate * 40 * y;
    ++epoch;
  }

  // Returns whether there was a whole file.
  bool Load(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return file.read(reinterpret_cast<char*>(this), sizeof(Point)).good();
  }

  absl::Status Save(const std::string& path) const {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(this), sizeof(Point)).flush();
    return file ? absl::OkStatus()
                : absl::InternalError("cannot write " + path);
  }
};

// This stands for a crash, or for a machine that is taken away.
[[noreturn]] void Die() {
  std::raise(SIGKILL);
  std::_Exit(128 + SIGKILL);  // A container's first process ignores that.
}

}  // namespace

absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
  Point point;
  if (in.start && !point.Load(in.start->path)) {
    return absl::InvalidArgumentError(in.start->path + " is no model");
  }
  const int64_t first = point.epoch;
  const bool is_resumed = point.Load(in.checkpoint + "/point");

  penstock::tensorboard::LiveWriter log(out.logs);
  while (point.epoch < first + 100) {
    point.Step(in.trial);
    std::cout << "epoch " << point.epoch - first << std::endl;
    log.Scalar("loss", point.epoch, point.Loss());
    if (!is_resumed && point.epoch - first == in.kill_at) Die();
    absl::Status saved = penstock::SaveCheckpoint(
        in.checkpoint, "point",
        [&](const std::string& path) { return point.Save(path); });
    if (!saved.ok()) return saved;
  }
  // If the trial has diverged, this is not finite, and so the task fails.
  out.loss = point.Loss();
  absl::Status status = point.Save(out.model.path);
  status.Update(log.Close());
  return status;
}

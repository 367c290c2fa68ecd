#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/component/checkpoint.h"
#include "tests/integration/checkpoints/count_epochs.body.h"

absl::Status RunCountEpochs(const CountEpochsArgs& in,
                            CountEpochsResults& out) {
  constexpr int64_t kEpochs = 100;
  const auto saved = penstock::LoadCheckpoint(in.checkpoint, "state");
  if (!saved.ok()) return saved.status();
  int64_t done = 0;
  int64_t sum = 0;
  std::istringstream(saved->value_or("0 0")) >> done >> sum;

  for (int64_t epoch = done + 1; epoch <= kEpochs; ++epoch) {
    std::cout << "epoch " << epoch << std::endl;
    sum += in.rate;
    if (done == 0 && epoch == in.killed_at) {
      std::raise(SIGKILL);
      // The first process of a container cannot kill itself.
      std::_Exit(128 + SIGKILL);
    }
    absl::Status status = penstock::SaveCheckpoint(
        in.checkpoint, "state",
        std::to_string(epoch) + " " + std::to_string(sum));
    if (!status.ok()) return status;
  }
  out.sum = sum;
  out.epochs_run = kEpochs - done;
  return absl::OkStatus();
}

// Trainers that die at epoch 60 of 100, for runs in containers and on a
// cluster.

#include <cstdint>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/integration/checkpoints/count_epochs.h"
#include "tests/integration/checkpoints/count_in_shell.h"

void Interrupted(penstock::Pipeline& p) {
  const auto rate = p.Input<int64_t>("rate", 2);
  auto program = p.Add(CountEpochs{.rate = rate}).Retry(1);
  auto shell = p.Add(CountInShell{.rate = rate}).Retry(1);
  p.Output("program_sum", program.sum());
  p.Output("program_epochs", program.epochs_run());
  p.Output("shell_sum", shell.sum());
  p.Output("shell_epochs", shell.epochs_run());
}

PENSTOCK_PIPELINE("interrupted", Interrupted);

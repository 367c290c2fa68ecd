#include "tests/integration/structs/train.body.h"
#include "tests/integration/structs/types/ml.body.h"

absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
  ml::TrialData trial = in.trial;
  trial.stages.insert(trial.stages.end(), in.extra.begin(), in.extra.end());
  out.outcome = {.trial = trial, .loss = 1 / in.trial.rate};
  out.used = trial.layers > 2 ? in.fallback : trial.optimizer;
  return absl::OkStatus();
}

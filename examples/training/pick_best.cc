#include <algorithm>
#include <filesystem>

#include "absl/status/status.h"
#include "examples/training/pick_best.body.h"

absl::Status RunPickBest(const PickBestArgs& in, PickBestResults& out) {
  const auto best = std::ranges::min_element(in.losses) - in.losses.begin();
  out.trial = in.trials.at(best);
  std::filesystem::copy_file(in.models.at(best).path, out.model.path);
  return absl::OkStatus();
}

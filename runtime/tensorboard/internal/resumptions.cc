#include "penstock/runtime/tensorboard/internal/resumptions.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace penstock::tensorboard::internal {

Abandonment::Abandonment(const std::vector<Resumption>& all, size_t file,
                         double last_written) {
  std::optional<int64_t> own_step;
  for (const Resumption& resumption : all) {
    if (resumption.file == file) own_step = resumption.step;
  }
  for (auto at = all.rbegin(); at != all.rend() && at->file >= file; ++at) {
    // Ranks resume one after another. If this file's writer resumed at the same
    // step and then went on writing, it is a fellow of the other writer, and
    // not the one that was replaced.
    const bool is_fellow = at->file != file && own_step == at->step &&
                           last_written > at->wall_time;
    if (is_fellow) continue;
    Entry entry = {.offset = at->file == file
                                 ? at->offset
                                 : std::numeric_limits<uint64_t>::max(),
                   .step = at->step,
                   .wall_time = at->wall_time,
                   .least_step = at->step,
                   .latest_time = at->wall_time};
    if (!ahead_.empty()) {
      entry.least_step = std::min(entry.step, ahead_.back().least_step);
      entry.latest_time = std::max(entry.wall_time, ahead_.back().latest_time);
    }
    ahead_.push_back(entry);
  }
}

bool Abandonment::Search(uint64_t offset, int64_t step, double wall_time) {
  while (!ahead_.empty() && ahead_.back().offset <= offset) ahead_.pop_back();
  for (auto at = ahead_.rbegin(); at != ahead_.rend(); ++at) {
    if (step < at->least_step || wall_time > at->latest_time) return false;
    const bool written_after = wall_time > at->wall_time;
    if (step >= at->step && !written_after) return true;
  }
  return false;
}

}  // namespace penstock::tensorboard::internal

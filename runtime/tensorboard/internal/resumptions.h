// Decides which values the resumptions of a run abandon.
//
// A resumption abandons the values from its step on that were written before
// it. Such a value comes earlier in the order of files and offsets, and its
// wall time is not later. Order alone is not enough, since processes write to
// the files of one folder at the same time.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RESUMPTIONS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RESUMPTIONS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace penstock::tensorboard::internal {

struct Resumption {
  // The index of its file among the run's, and its offset there.
  size_t file = 0;
  uint64_t offset = 0;
  int64_t step = 0;
  // It is infinite if the event does not say, so that order alone decides.
  double wall_time = 0;
};

// Judges the values of one file.
class Abandonment {
 public:
  // `all` has the resumptions that this read found, in order. `last_written` is
  // the wall time of the file's last event.
  Abandonment(const std::vector<Resumption>& all, size_t file,
              double last_written);

  // Offsets must be asked about in ascending order.
  bool Covers(uint64_t offset, int64_t step, double wall_time) {
    return !ahead_.empty() && Search(offset, step, wall_time);
  }

 private:
  struct Entry {
    // It is past every offset if the resumption is in a later file.
    uint64_t offset;
    int64_t step;
    double wall_time;
    // These cover this resumption and all after it, and end a search early.
    int64_t least_step;
    double latest_time;
  };

  bool Search(uint64_t offset, int64_t step, double wall_time);

  // The nearest resumption is the last.
  std::vector<Entry> ahead_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RESUMPTIONS_H_

// Work on several threads with results in a fixed order.

#ifndef PENSTOCK_SDK_BASE_THREADS_H_
#define PENSTOCK_SDK_BASE_THREADS_H_

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"

namespace penstock::internal {

// Returns `requested` if it is positive, or else the number of cores that this
// process may use.
int ThreadCount(int requested);

// Calls `work` on each of `threads` threads, this one among them, and waits.
void OnThreads(int threads, absl::FunctionRef<void()> work);

// Calls `work` for each index below `count`, on up to `threads` threads.
void ForEach(size_t count, int threads, absl::FunctionRef<void(size_t)> work);

// Lets threads do some steps of their work in a fixed order. Each such step is
// a gate, and each piece of work has a ticket. Tickets 0, 1, 2... pass a gate
// in that order, so every ticket must go to every gate, also after an error.
class Gates {
 public:
  explicit Gates(size_t count) : next_(count) {}

  // Waits for the ticket's turn, and calls `work` in it.
  void Pass(size_t gate, size_t ticket, absl::FunctionRef<void()> work);

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::vector<size_t> next_;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_THREADS_H_

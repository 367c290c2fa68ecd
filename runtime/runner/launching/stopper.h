// Passes a request to stop from the event loop to a task's own thread.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STOPPER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STOPPER_H_

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

namespace penstock::runner::internal {

// Thread-safe. The first request asks a task to end, and a second forces it.
class Stopper {
 public:
  void Request() {
    const std::lock_guard lock(mutex_);
    ++requests_;
    if (listener_) listener_();
  }

  int requests() const { return requests_; }

  // Calls `listener` once for each request, also for those made so far, until
  // another listener or null replaces it.
  void Listen(std::function<void()> listener) {
    const std::lock_guard lock(mutex_);
    listener_ = std::move(listener);
    for (int i = 0; listener_ && i < requests_; ++i) listener_();
  }

 private:
  std::mutex mutex_;
  std::atomic<int> requests_ = 0;
  std::function<void()> listener_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STOPPER_H_

// Threads for work that blocks.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_WORKERS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_WORKERS_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace penstock::runner::internal {

// No piece of work waits for another: a thread is started whenever none is
// idle.
class Workers {
 public:
  // Waits for all the work that was posted.
  ~Workers();

  void Post(std::function<void()> work);

 private:
  void Work(std::condition_variable* wake);

  std::mutex mutex_;
  std::deque<std::function<void()>> queue_;
  // Each thread waits on one of these.
  std::deque<std::condition_variable> wakes_;
  // What wakes each idle thread. The last to become idle is woken first, since
  // its stack and its free memory are still in the processor's cache.
  std::vector<std::condition_variable*> idle_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_WORKERS_H_

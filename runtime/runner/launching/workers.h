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
  void Work();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
  size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_WORKERS_H_

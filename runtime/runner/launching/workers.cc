#include "penstock/runtime/runner/launching/workers.h"

#include <system_error>
#include <utility>

namespace penstock::runner::internal {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::Post(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  if (idle_ <= queue_.size()) {
    try {
      threads_.emplace_back(&Workers::Work, this);
    } catch (const std::system_error&) {
      // The system has no more threads, so the work waits for one that is busy.
      if (threads_.empty()) {
        lock.unlock();
        work();
        return;
      }
    }
  }
  queue_.push_back(std::move(work));
  lock.unlock();
  posted_.notify_one();
}

void Workers::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    posted_.wait(lock, [this] { return closing_ || !queue_.empty(); });
    --idle_;
    if (queue_.empty()) return;
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
    lock.lock();
  }
}

}  // namespace penstock::runner::internal

#include "penstock/runtime/runner/launching/workers.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace penstock::runner::internal {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    for (std::condition_variable* wake : std::exchange(idle_, {}))
      wake->notify_one();
  }
  for (std::thread& thread : threads_) thread.join();
}

void Workers::Post(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  if (!idle_.empty()) {
    std::condition_variable* const wake = idle_.back();
    idle_.pop_back();
    queue_.push_back(std::move(work));
    lock.unlock();
    wake->notify_one();
    return;
  }
  try {
    threads_.emplace_back(&Workers::Work, this, &wakes_.emplace_back());
  } catch (const std::system_error&) {
    // The system has no more threads, so the work waits for one that is busy.
    if (threads_.empty()) {
      lock.unlock();
      work();
      return;
    }
  }
  queue_.push_back(std::move(work));
}

void Workers::Work(std::condition_variable* wake) {
  std::unique_lock lock(mutex_);
  while (!closing_ || !queue_.empty()) {
    if (queue_.empty()) {
      idle_.push_back(wake);
      wake->wait(lock, [&] { return std::ranges::count(idle_, wake) == 0; });
      continue;
    }
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
  }
}

}  // namespace penstock::runner::internal

#include "penstock/sdk/base/threads.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace penstock::internal {

int ThreadCount(int requested) {
  constexpr int kMaxThreads = 1024;
  if (requested > 0) return std::min(requested, kMaxThreads);
  cpu_set_t cores;
  const int count = sched_getaffinity(0, sizeof cores, &cores) == 0
                        ? CPU_COUNT(&cores)
                        : kMaxThreads;
  // A pod sees all of its node's cores, whatever its limit. If it has no limit,
  // the file starts with "max", which does not read as a number.
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period))
    return count;
  return static_cast<int>(
      std::min<int64_t>(count, (quota + period - 1) / period));
}

void OnThreads(int threads, absl::FunctionRef<void()> work) {
  std::vector<std::jthread> others;
  for (int i = 1; i < threads; ++i) others.emplace_back(work);
  work();
}

void ForEach(size_t count, int threads, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  OnThreads(static_cast<int>(std::min<size_t>(count, threads)), [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  });
}

void Gates::Pass(size_t gate, size_t ticket, absl::FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [&] { return next_[gate] == ticket; });
  lock.unlock();
  work();
  lock.lock();
  ++next_[gate];
  passed_.notify_all();
}

}  // namespace penstock::internal

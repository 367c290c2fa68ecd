// A buffer of records before an event file. Thread-safe.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/internal/event_file.h"

namespace penstock::tensorboard::internal {

// Writes its records when the buffer is full, on an interval, on request and
// on destruction. Writer's comments say what becomes of failures.
class Sink {
 public:
  static constexpr size_t kBufferBytes = size_t{256} << 10;

  Sink(std::string_view directory, std::chrono::milliseconds flush_interval);
  ~Sink();

  // `append` adds whole records to the string that it is given, under the lock.
  template <typename Append>
  void Add(Append append) {
    const std::lock_guard lock(mutex_);
    append(buffer_);
    if (buffer_.size() >= kBufferBytes) Drain();
  }

  // Holds a failure for the next Flush.
  void Report(absl::Status failure);

  absl::Status Flush();

 private:
  // Requires the lock.
  void Drain();
  void DrainEvery(std::chrono::milliseconds interval);

  const std::string directory_;

  std::mutex mutex_;
  EventFile file_;
  std::string buffer_;
  absl::Status failure_;
  bool stopping_ = false;

  std::condition_variable stop_;
  std::thread timer_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_

// A buffer of records before an event file. Thread-safe.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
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

  // Creates the file, with `first_records` after its version.
  Sink(std::string_view directory, std::chrono::milliseconds flush_interval,
       std::string_view first_records);
  ~Sink();

  // Returns the folder's absolute path, or the text as it was given if that is
  // not a usable path.
  const std::string& directory() const { return directory_; }

  // Whether this is a copy that fork made. It has no thread, its lock may be
  // held, and its records are the parent's, so it must not even be destroyed.
  bool IsInherited() const { return getpid() != process_; }

  void Add(std::string_view records);

  // `encode` writes at most `limit` bytes of whole records at the address that
  // it is given, under the lock, and returns their end.
  template <typename Encode>
  void AddInPlace(size_t limit, Encode encode) {
    const std::lock_guard lock(mutex_);
    if (size_ + limit > kBufferBytes) Drain();
    size_ = encode(&buffer_[size_]) - buffer_.get();
  }

  // Creates the folder and the file if they are missing.
  absl::Status Touch();

  // Keeps a failure, which the next Flush returns.
  void Report(absl::Status failure);

  absl::Status Flush();

 private:
  // Writes the buffered records to the file. The caller holds the lock.
  void Drain();
  // Drains this process's other sinks of the same folder, so that what they
  // hold comes before a resumption that abandons it.
  void DrainOthers() const;
  void DrainEvery(std::chrono::milliseconds interval);

  const std::string directory_;
  const pid_t process_ = getpid();

  std::mutex mutex_;
  EventFile file_;
  const std::unique_ptr<char[]> buffer_ =
      std::make_unique_for_overwrite<char[]>(kBufferBytes);
  size_t size_ = 0;
  absl::Status failure_;
  bool stopping_ = false;

  std::condition_variable stop_;
  std::thread timer_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SINK_H_

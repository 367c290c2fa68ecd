#include "penstock/runtime/tensorboard/internal/sink.h"

#include <signal.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/internal/per_process.h"

namespace penstock::tensorboard::internal {
namespace {

// Makes the path absolute, since the program may change its working directory
// while it logs. Text that is not a path stays as it is, and EventFile refuses
// it.
std::string Anchored(std::string_view directory) {
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::absolute(directory, error);
  const bool is_uri = directory.find("://") != std::string_view::npos;
  return error || is_uri ? std::string(directory) : path.string();
}

struct OpenSinks {
  std::mutex mutex;
  std::set<Sink*> all;
};

}  // namespace

Sink::Sink(std::string_view directory, std::chrono::milliseconds flush_interval,
           std::string_view first_records)
    : directory_(Anchored(directory)) {
  if (!first_records.empty()) DrainOthers();
  failure_ = file_.Append(directory_, first_records);
  // An interval of zero would keep the thread busy, and the largest duration
  // would overflow the clock.
  const auto interval = std::clamp<std::chrono::milliseconds>(
      flush_interval, std::chrono::milliseconds(1), std::chrono::years(1));
  // The thread starts with all signals blocked, so it takes none that are meant
  // for the program's own threads.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  try {
    timer_ = std::thread(&Sink::DrainEvery, this, interval);
  } catch (const std::system_error& error) {
    failure_.Update(absl::ErrnoToStatus(
        error.code().value(),
        "cannot start the thread that flushes TensorBoard events"));
  }
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  auto& open = PerProcess<OpenSinks>();
  const std::lock_guard lock(open.mutex);
  open.all.insert(this);
}

Sink::~Sink() {
  {
    auto& open = PerProcess<OpenSinks>();
    const std::lock_guard lock(open.mutex);
    open.all.erase(this);
  }
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  if (timer_.joinable()) timer_.join();
  if (const absl::Status status = Flush(); !status.ok()) {
    std::fprintf(stderr, "warning: %s\n",
                 std::string(status.message()).c_str());
  }
}

void Sink::Add(std::string_view records) {
  if (records.size() < kBufferBytes) {
    AddInPlace(records.size(),
               [&](char* out) { return std::ranges::copy(records, out).out; });
    return;
  }
  const std::lock_guard lock(mutex_);
  Drain();
  failure_.Update(file_.Append(directory_, records));
}

absl::Status Sink::Touch() {
  const std::lock_guard lock(mutex_);
  return file_.Append(directory_, "");
}

void Sink::Report(absl::Status failure) {
  const std::lock_guard lock(mutex_);
  failure_.Update(std::move(failure));
}

absl::Status Sink::Flush() {
  const std::lock_guard lock(mutex_);
  Drain();
  return std::exchange(failure_, absl::OkStatus());
}

void Sink::Drain() {
  if (size_ == 0) return;
  failure_.Update(file_.Append(directory_, {buffer_.get(), size_}));
  size_ = 0;
}

void Sink::DrainOthers() const {
  auto& open = PerProcess<OpenSinks>();
  const std::lock_guard lock(open.mutex);
  for (Sink* other : open.all) {
    std::error_code error;
    if (!std::filesystem::equivalent(other->directory_, directory_, error)) {
      continue;
    }
    const std::lock_guard others_lock(other->mutex_);
    other->Drain();
  }
}

void Sink::DrainEvery(std::chrono::milliseconds interval) {
  std::unique_lock lock(mutex_);
  while (!stop_.wait_for(lock, interval, [this] { return stopping_; })) Drain();
}

}  // namespace penstock::tensorboard::internal

#include "penstock/runtime/tensorboard/internal/sink.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/status/status.h"

namespace penstock::tensorboard::internal {
namespace {

// The host may change its working directory while it logs. What is no path
// stays as it is, for EventFile to refuse.
std::string Anchored(std::string_view directory) {
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::absolute(directory, error);
  const bool is_uri = directory.find("://") != std::string_view::npos;
  return error || is_uri ? std::string(directory) : path.string();
}

}  // namespace

Sink::Sink(std::string_view directory, std::chrono::milliseconds flush_interval)
    : directory_(Anchored(directory)) {
  failure_ = file_.Append(directory_, "");
  // Zero would spin, and the largest duration would overflow the clock.
  const auto interval = std::clamp<std::chrono::milliseconds>(
      flush_interval, std::chrono::milliseconds(1), std::chrono::years(1));
  try {
    timer_ = std::thread(&Sink::DrainEvery, this, interval);
  } catch (const std::system_error& error) {
    failure_.Update(absl::ErrnoToStatus(
        error.code().value(),
        "cannot start the thread that flushes TensorBoard events"));
  }
}

Sink::~Sink() {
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
  if (buffer_.empty()) return;
  failure_.Update(file_.Append(directory_, buffer_));
  buffer_.clear();
}

void Sink::DrainEvery(std::chrono::milliseconds interval) {
  std::unique_lock lock(mutex_);
  while (!stop_.wait_for(lock, interval, [this] { return stopping_; })) Drain();
}

}  // namespace penstock::tensorboard::internal

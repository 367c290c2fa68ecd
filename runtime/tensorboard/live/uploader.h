// Keeps a folder of an object store up with a local one, on a thread of its
// own.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_LIVE_UPLOADER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_LIVE_UPLOADER_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/runtime/tensorboard/live/mirror.h"

namespace penstock::tensorboard::internal {

class Uploader {
 public:
  Uploader(const std::string& folder, Mirror::Originals originals,
           std::string_view uri, std::chrono::milliseconds interval);
  ~Uploader();

  // Uploads the rest, and gives up after `timeout`. The error says how much the
  // store lacks, and why. Call it once.
  absl::Status Finish(std::chrono::milliseconds timeout);

 private:
  using Clock = std::chrono::steady_clock;

  client::StoreOptions OptionsOfStore();
  Mirror::Store Puts();
  absl::Status Update();
  void Work(std::chrono::milliseconds interval);

  const std::string uri_;
  // After this time, a transfer is broken off.
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();

  // Only the thread uses these, until it has ended.
  client::ObjectStore store_;
  Mirror mirror_;
  // Why the last update failed, if it did.
  absl::Status failure_;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_finishing_ = false;
  std::thread thread_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_LIVE_UPLOADER_H_

#include "penstock/runtime/tensorboard/live/uploader.h"

#include <signal.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/sdk/base/status.h"

namespace penstock::tensorboard::internal {
namespace {

// Kubeflow's launcher has this address built in, and does not pass it on.
constexpr char kStockEndpoint[] = "http://seaweedfs.kubeflow:9000";

// A request on which nothing moves for this long is made anew.
constexpr absl::Duration kStallTime = absl::Seconds(10);
constexpr std::chrono::milliseconds kPauseWhileFinishing{250};

}  // namespace

Uploader::Uploader(const std::string& folder, Mirror::Originals originals,
                   std::string_view uri, std::chrono::milliseconds interval)
    : uri_(absl::StripSuffix(uri, "/")),
      store_(OptionsOfStore()),
      mirror_(folder, originals, Puts()) {
  // The thread takes no signal that is meant for the program's own threads.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  try {
    thread_ = std::thread(&Uploader::Work, this, interval);
  } catch (const std::system_error& error) {
    failure_ = absl::ErrnoToStatus(error.code().value(), "no thread can start");
  }
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

Uploader::~Uploader() {
  if (thread_.joinable()) Finish({}).IgnoreError();
}

absl::Status Uploader::Finish(std::chrono::milliseconds timeout) {
  {
    const std::lock_guard lock(mutex_);
    deadline_ = Clock::now() + timeout;
    is_finishing_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
  const int64_t missing = mirror_.MissingBytes();
  if (missing == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "the last ", missing, " bytes of TensorBoard events did not reach ", uri_,
      ": ", failure_.ok() ? "they are not whole events" : failure_.message()));
}

client::StoreOptions Uploader::OptionsOfStore() {
  const bool is_stock =
      uri_.starts_with("minio://") && penstock::internal::IsOnCluster() &&
      absl::IsFailedPrecondition(client::ObjectStore().CheckSetUp(uri_));
  // The next update takes the place of a retry.
  return {.endpoint = is_stock ? kStockEndpoint : "",
          .transport = {
              .timeout = kStallTime, .retries = 0, .is_out_of_time = [this] {
                return Clock::now() > deadline_.load();
              }}};
}

Mirror::Store Uploader::Puts() {
  // A store for which there is no login or endpoint is not asked at all.
  return {.put_bytes =
              [this](const std::string& name, std::string_view bytes) {
                PENSTOCK_RETURN_IF_ERROR(store_.CheckSetUp(uri_));
                return store_.PutBytes(absl::StrCat(uri_, "/", name), bytes);
              },
          .put_file =
              [this](const std::string& name, const std::string& path) {
                PENSTOCK_RETURN_IF_ERROR(store_.CheckSetUp(uri_));
                return store_.Put(absl::StrCat(uri_, "/", name), path);
              }};
}

absl::Status Uploader::Update() {
  try {
    return mirror_.Update();
  } catch (const std::exception& error) {
    return absl::UnknownError(error.what());
  }
}

void Uploader::Work(std::chrono::milliseconds interval) {
  bool has_warned = false;
  for (Clock::time_point next = Clock::now() + interval;;) {
    std::unique_lock lock(mutex_);
    if (wake_.wait_until(lock, next, [this] { return is_finishing_; })) break;
    lock.unlock();
    next = Clock::now() + interval;
    failure_ = Update();
    if (!failure_.ok() && !std::exchange(has_warned, true)) {
      std::fprintf(stderr,
                   "warning: TensorBoard's events are not being uploaded, and "
                   "will be tried again: %s\n",
                   std::string(failure_.message()).c_str());
    }
  }
  while (true) {
    failure_ = Update();
    const bool may_pass = absl::IsUnavailable(failure_);
    if (!may_pass || Clock::now() + kPauseWhileFinishing > deadline_.load()) {
      return;
    }
    std::this_thread::sleep_for(kPauseWhileFinishing);
  }
}

}  // namespace penstock::tensorboard::internal

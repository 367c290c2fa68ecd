#include "penstock/runtime/tensorboard/live/writer.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/boards.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/runtime/tensorboard/live/mirror.h"
#include "penstock/runtime/tensorboard/live/run_folder.h"
#include "penstock/runtime/tensorboard/live/uploader.h"
#include "penstock/sdk/base/status.h"

namespace penstock::tensorboard {
namespace {

using std::chrono::milliseconds;

// An event spends at most this share of the interval in memory, and the rest in
// the local file.
constexpr int kFlushesInAnInterval = 10;

// The largest duration would overflow the clock.
milliseconds Bounded(milliseconds duration) {
  return std::clamp<milliseconds>(duration, milliseconds(kFlushesInAnInterval),
                                  std::chrono::years(1));
}

milliseconds FlushInterval(const LiveOptions& options) {
  return Bounded(options.interval) / kFlushesInAnInterval;
}

void Warn(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "warning: %s\n", std::string(status.message()).c_str());
}

// Returns where the output's run is on its board, or nothing if there is
// nothing to upload. A local run puts the output on the board by itself.
absl::StatusOr<std::string> UriOnBoard(const OutputArtifact& logs) {
  const char* description =
      std::getenv(absl::StrCat(ir::kBoardRunPrefix, logs.name).c_str());
  if (description == nullptr || !penstock::internal::IsOnCluster()) return "";
  const char* items = std::getenv(ir::kBoardItemsVariable);
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string folder,
      internal::RunFolder(description,
                          nlohmann::json::parse(items != nullptr ? items : "{}",
                                                nullptr, false)));
  // The URI is RUN/TASK/ID/OUTPUT, and the board is in RUN.
  std::string_view run = logs.uri;
  for (int i = 0; i < 3; ++i) run = run.substr(0, run.rfind('/'));
  if (!client::IsStoreUri(run)) {
    return penstock::internal::Invalid("the board gets no events, since ",
                                       logs.uri, " is in no object store");
  }
  return absl::StrCat(run, "/", folder);
}

}  // namespace

struct LiveWriter::State {
  State(std::string_view place, const LiveOptions& options) : folder(place) {
    if (!client::IsStoreUri(place)) return;
    const char* parent = std::getenv("TMPDIR");
    folder = absl::StrCat(parent != nullptr && *parent == '/' ? parent : "/tmp",
                          "/penstock-events-XXXXXX");
    if (mkdtemp(folder.data()) == nullptr) {
      failure = absl::ErrnoToStatus(
          errno, absl::StrCat("cannot make ", folder,
                              " for the TensorBoard events of ", place));
      // A Writer refuses this, and so writes nothing.
      folder.clear();
      return;
    }
    is_temporary = true;
    Upload(place, options);
  }

  State(const OutputArtifact& logs, const LiveOptions& options)
      : folder(logs.path) {
    const absl::StatusOr<std::string> uri = UriOnBoard(logs);
    Warn(uri.status());
    if (uri.ok() && !uri->empty()) Upload(*uri, options);
  }

  void Upload(std::string_view uri, const LiveOptions& options) {
    using Originals = internal::Mirror::Originals;
    close_timeout = Bounded(options.close_timeout);
    uploader.emplace(folder,
                     is_temporary ? Originals::kDiscard : Originals::kKeep, uri,
                     Bounded(options.interval) - FlushInterval(options));
  }

  const pid_t process = getpid();
  std::string folder;
  bool is_temporary = false;
  absl::Status failure;
  milliseconds close_timeout{};
  std::optional<internal::Uploader> uploader;
};

LiveWriter::LiveWriter(std::string_view place, const LiveOptions& options)
    : LiveWriter(std::make_unique<State>(place, options), options) {}

LiveWriter::LiveWriter(const OutputArtifact& logs, const LiveOptions& options)
    : LiveWriter(std::make_unique<State>(logs, options), options) {}

LiveWriter::LiveWriter(std::unique_ptr<State> state, const LiveOptions& options)
    : Writer(state->folder, {.flush_interval = FlushInterval(options),
                             .resume_at_step = options.resume_at_step}),
      state_(std::move(state)) {}

LiveWriter::~LiveWriter() {
  if (state_->process != getpid()) {
    // The thread and the folder are the parent's.
    static_cast<void>(state_.release());
    return;
  }
  Warn(Close());
  if (state_->is_temporary) {
    std::error_code error;
    std::filesystem::remove_all(state_->folder, error);
  }
}

absl::Status LiveWriter::Close() {
  absl::Status status = std::exchange(state_->failure, absl::OkStatus());
  status.Update(Flush());
  if (!state_->uploader) return status;
  const absl::Status upload = state_->uploader->Finish(state_->close_timeout);
  state_->uploader.reset();
  if (state_->is_temporary && status.ok()) return upload;
  Warn(upload);
  return status;
}

}  // namespace penstock::tensorboard

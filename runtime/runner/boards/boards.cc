#include "penstock/runtime/runner/boards/boards.h"

#include <sys/stat.h>

#include <chrono>
#include <iterator>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/tensorboard/live/run_folder.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

// How often the outputs of running tasks are searched for new files.
constexpr std::chrono::milliseconds kSearchInterval{500};

// Follows links, and returns 0 if there is no such file.
ino_t InodeOf(const fs::path& file) {
  struct stat info = {};
  return stat(file.c_str(), &info) == 0 ? info.st_ino : 0;
}

}  // namespace

Boards::Boards(std::string run_folder, Listener listener)
    : run_folder_(std::move(run_folder)), listener_(std::move(listener)) {}

Boards::~Boards() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  stop_.notify_one();
  if (follower_.joinable()) follower_.join();
}

void Boards::OnAttempt(const Launch& launch) {
  const std::lock_guard lock(mutex_);
  if (launch.record.attempts > 1) {
    // The output of the last attempt is about to be cleared.
    if (!running_.contains(launch.id)) return;
    for (const Feed& feed : running_[launch.id]) LinkFiles(feed);
    return;
  }
  std::vector<Feed> feeds = FeedsOf(launch);
  if (feeds.empty()) return;
  running_[launch.id] = std::move(feeds);
  if (!follower_.joinable()) follower_ = std::thread(&Boards::Follow, this);
}

void Boards::OnEnd(const Launch& launch) {
  if (!launch.component->container) return;
  const bool is_reused = launch.record.state == State::kCached;
  const auto& variables = launch.component->container->environment;
  if (const auto board = variables.find(ir::kBoardVariable);
      board != variables.end()) {
    Open(board->second);
  }
  const std::lock_guard lock(mutex_);
  const auto ran = running_.extract(launch.id);
  if (!ran && !is_reused) return;
  for (const Feed& feed : ran ? ran.mapped() : FeedsOf(launch)) {
    if (const std::error_code error = LinkFiles(feed)) {
      Tell(launch, absl::StrCat(feed.to.native(), ": ", error.message()));
    }
  }
}

std::vector<Boards::Feed> Boards::FeedsOf(const Launch& launch) const {
  std::vector<Feed> feeds;
  const bool is_reused = launch.record.state == State::kCached;
  for (const auto& [name, value] : launch.component->container->environment) {
    if (!name.starts_with(ir::kBoardRunPrefix)) continue;
    const Ports outputs =
        is_reused ? launch.record.outputs : PlannedOutputs(launch);
    const auto output =
        outputs.artifacts.find(name.substr(ir::kBoardRunPrefix.size()));
    if (output == outputs.artifacts.end()) continue;
    const absl::StatusOr<std::string> folder = tensorboard::internal::RunFolder(
        value, launch.record.inputs.parameters);
    if (!folder.ok()) {
      Tell(launch, std::string(folder.status().message()));
      continue;
    }
    for (const Artifact& artifact : output->second.items) {
      feeds.push_back({artifact.uri, run_folder_ / *folder, is_reused});
    }
  }
  return feeds;
}

void Boards::Open(const std::string& board) const {
  if (!tensorboard::internal::IsBoardFolder(board)) return;
  std::error_code error;
  fs::create_directory(run_folder_ / board, error);
  if (!error && listener_.on_board) listener_.on_board(run_folder_ / board);
}

void Boards::Tell(const Launch& launch, const std::string& problem) const {
  if (!listener_.on_failure) return;
  listener_.on_failure(absl::StrCat("TensorBoard will not show task ",
                                    Quoted(launch.record.label), ": ",
                                    problem));
}

std::error_code Boards::LinkFiles(const Feed& feed) {
  // The task may not have made its output yet, or may be changing it.
  std::error_code ignored;
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator at(feed.from, ignored), end; at != end;
       at.increment(ignored)) {
    const bool is_whole = at->path().extension() != ".partial";
    if (is_whole && fs::is_regular_file(at->symlink_status(ignored))) {
      files.insert(at->path());
    }
  }
  for (const fs::path& file : files) {
    if (const std::error_code error = LinkFile(feed, file)) return error;
  }
  return {};
}

std::error_code Boards::LinkFile(const Feed& feed, const fs::path& file) {
  fs::path link = feed.to / file.lexically_relative(feed.from);
  const fs::path folder = link.parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return error;
  const auto [entry, is_new] = linked_.try_emplace(folder);
  std::set<ino_t>& linked = entry->second;
  if (is_new) {
    // A run that is resumed has links already.
    for (fs::directory_iterator at(folder, error), end; at != end;
         at.increment(error)) {
      linked.insert(InodeOf(at->path()));
    }
  }
  const ino_t inode = InodeOf(file);
  if (inode == 0 || linked.contains(inode)) return {};

  if (absl::StrContains(link.filename().native(), "tfevents")) {
    // TensorBoard reads files in the order of their names. For tasks that share
    // a run, that must be the order of this run, whenever each file was made.
    const auto count = std::distance(fs::directory_iterator(folder, error), {});
    link.replace_filename(absl::StrCat(absl::Dec(count, absl::kZeroPad6), ".",
                                       link.filename().native()));
  } else {
    // The inode of the file that this replaces may be used again.
    linked.erase(InodeOf(link));
    fs::remove(link, error);
  }
  // A hard link keeps what an attempt logged when a retry clears the output.
  // But it changes the file's time, which other tasks may be relying on.
  if (!feed.is_reused) fs::create_hard_link(file, link, error);
  if (feed.is_reused || error) {
    fs::create_symlink(file.lexically_relative(folder), link, error);
  }
  if (!error) linked.insert(inode);
  return error;
}

void Boards::Follow() {
  std::unique_lock lock(mutex_);
  while (
      !stop_.wait_for(lock, kSearchInterval, [this] { return is_stopping_; })) {
    // A failure that lasts is reported when the task ends.
    for (const auto& [task, feeds] : running_) {
      for (const Feed& feed : feeds) LinkFiles(feed);
    }
  }
}

}  // namespace penstock::runner::internal

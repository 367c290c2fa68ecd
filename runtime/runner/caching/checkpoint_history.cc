#include "penstock/runtime/runner/caching/checkpoint_history.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/caching/evidence.h"
#include "penstock/runtime/runner/caching/fingerprint.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

// Returns nothing if the file is missing or damaged.
std::optional<Evidence> ReadHistory(const std::string& file) {
  const absl::StatusOr<std::string> bytes =
      penstock::internal::ReadRegularFile(file);
  if (!bytes.ok()) return std::nullopt;
  try {
    return UnpackEvidence(Unpack(*bytes).get<std::vector<std::string>>());
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// A new name in a folder is too often an editor's or a log's to throw away
// hours of work for it. It only keeps the result from being reused.
bool IsOfAFile(const Fact& fact) {
  return fact.aspect != Fact::Aspect::kNames && fact.state != kNothing &&
         !fact.state.starts_with(kAFolder);
}

class StoredHistory final : public CheckpointHistory {
 public:
  StoredHistory(const ReadyTask& task, Launch& launch, const RunContext& run,
                Launcher& launcher, Digests& digests)
      : definition_(*task.task),
        task_(task),
        launch_(launch),
        folder_(*launch.checkpoint),
        run_(run),
        launcher_(launcher),
        digests_(digests) {
    // A cache key stands for the inputs of a result, but not of a checkpoint.
    definition_.cache_key.clear();
    task_.task = &definition_;
  }

  absl::Status Review(Footprint& footprint) override {
    const absl::StatusOr<Fingerprint> now = Identify();
    std::optional<Evidence> stored = ReadHistory(folder_.history_file());
    std::string change = "nothing says what it was made from";
    if (!now.ok()) {
      change = now.status().message();
    } else if (stored) {
      change = WhatChanged(*stored, *now);
    }
    // Reading files gives up after this, which must not pass for a change.
    if (IsStopped()) return absl::CancelledError("it was stopped");

    facts_.clear();
    if (change.empty()) {
      // The driver has what the attempts of this start used.
      if (launch_.record.attempts == 1) footprint.Add(stored->footprint);
      head_ = *std::move(stored);
      for (const Fact& fact : std::exchange(head_.footprint.facts, {}))
        Add(fact);
      return absl::OkStatus();
    }
    PENSTOCK_RETURN_IF_ERROR(Discard(change));
    head_ = {};
    if (now.ok()) {
      head_ = {.parts = now->parts, .variables = now->variables->packed};
    }
    return Store();
  }

  void Note(Footprint news) override {
    bool is_new = false;
    for (const Fact& fact : std::exchange(news.facts, {})) is_new |= Add(fact);
    const auto limits = [this] {
      const Footprint& known = head_.footprint;
      return known.network + known.unobserved + known.obstacle;
    };
    const std::string before = limits();
    head_.footprint.Add(std::move(news));
    if (!is_new && limits() == before) return;
    // A history with a gap would vouch for too much.
    if (!Store().ok()) {
      penstock::internal::ForceRemove(folder_.history_file()).IgnoreError();
    }
  }

 private:
  bool IsStopped() const { return launch_.stop.requests() > 0; }

  absl::StatusOr<Fingerprint> Identify() const {
    PENSTOCK_ASSIGN_OR_RETURN(Provenance provenance,
                              launcher_.Identify(launch_));
    PENSTOCK_ASSIGN_OR_RETURN(
        Fingerprint fingerprint,
        TakeFingerprint(task_, run_, std::move(provenance), digests_,
                        [this] { return IsStopped(); }));
    // A task that ran out of memory may go on with more.
    fingerprint.parts.erase(kLimitsPart);
    return fingerprint;
  }

  // Returns "" if the task may go on from the checkpoint.
  std::string WhatChanged(const Evidence& stored,
                          const Fingerprint& now) const {
    std::string change = DescribeChange(stored.parts, stored.variables, now);
    if (!change.empty()) return change;
    for (const Fact& fact : stored.footprint.facts) {
      if (!IsOfAFile(fact)) continue;
      const absl::StatusOr<std::string> state = digests_.StateOf(
          fact.path, fact.aspect, [this] { return IsStopped(); });
      if (!state.ok() || *state != fact.state) {
        return absl::StrCat(Shortened(fact.path, run_.working_directory),
                            " changed");
      }
    }
    return "";
  }

  absl::Status Discard(const std::string& reason) const {
    std::error_code error;
    if (!std::filesystem::is_empty(folder_.path, error) && !error) {
      std::ofstream(launch_.log(), std::ios::app)
          << "penstock: starting with an empty checkpoint, since " << reason
          << "\n";
    }
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::ForceRemove(folder_.history_file()));
    return penstock::internal::ForceRemove(folder_.path);
  }

  // Returns whether that changed the facts. The first state of a path stays.
  bool Add(const Fact& fact) {
    if (fact.is_written) return facts_.erase(fact.path) > 0;
    return facts_[fact.path].try_emplace(fact.aspect, fact).second;
  }

  absl::Status Store() const {
    Evidence evidence = head_;
    for (const auto& [path, aspects] : facts_) {
      for (const auto& [aspect, fact] : aspects) {
        evidence.footprint.facts.push_back(fact);
      }
    }
    return penstock::internal::ReplaceFile(
        folder_.history_file(), Pack(PackEvidence(std::move(evidence))));
  }

  Task definition_;
  ReadyTask task_;
  Launch& launch_;
  const CheckpointFolder& folder_;
  const RunContext& run_;
  Launcher& launcher_;
  Digests& digests_;

  // These are the history without its facts, and the facts by their paths.
  Evidence head_;
  std::map<std::string, std::map<Fact::Aspect, Fact>> facts_;
};

}  // namespace

std::unique_ptr<CheckpointHistory> NewCheckpointHistory(const ReadyTask& task,
                                                        Launch& launch,
                                                        const RunContext& run,
                                                        Launcher& launcher,
                                                        Digests& digests) {
  return std::make_unique<StoredHistory>(task, launch, run, launcher, digests);
}

}  // namespace penstock::runner::internal

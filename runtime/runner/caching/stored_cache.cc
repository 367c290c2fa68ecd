#include "penstock/runtime/runner/caching/stored_cache.h"

#include <filesystem>
#include <optional>
#include <set>
#include <system_error>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/caching/checkpoint_history.h"
#include "penstock/runtime/runner/caching/evidence.h"
#include "penstock/runtime/runner/caching/fingerprint.h"
#include "penstock/runtime/runner/caching/witness.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/sdk/base/full_disk.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr char kNoResult[] = "it has no earlier result";

// Why a task must run.
struct Miss {
  std::string reason;
};
using Lookup = std::variant<StoredResult, Miss>;

class StoredCache final : public Cache {
 public:
  StoredCache(ReuseRules rules, Results* results, const RunContext& run,
              Launcher& launcher, Digests& digests, CodeVersions& versions)
      : rules_(std::move(rules)),
        results_(results),
        run_(run),
        launcher_(launcher),
        digests_(digests),
        witness_(run, digests, versions) {}

  void Consider(const ReadyTask& task, Launch& launch) override {
    launch.is_observed = rules_.IsObserved(task);
    const std::optional<std::string> reason = rules_.WhyAlwaysRun(task);
    launch.may_be_reused = !reason;
    if (launch.checkpoint != nullptr) {
      launch.checkpoint->history =
          NewCheckpointHistory(task, launch, run_, launcher_, digests_);
    }
    if (reason) NoteMiss(rules_.WhyBarred(task).value_or(*reason), launch);
  }

  bool Reuse(const ReadyTask& task, Launch& launch,
             Fingerprint& fingerprint) override {
    absl::StatusOr<Lookup> lookup = Find(task, launch, fingerprint);
    // A task can still run when the cache cannot answer.
    if (!lookup.ok()) lookup = Miss{std::string(lookup.status().message())};
    StoredResult* const result = std::get_if<StoredResult>(&*lookup);
    if (result == nullptr) {
      NoteMiss(std::get<Miss>(*lookup).reason, launch);
      return false;
    }
    TaskRecord& record = launch.record;
    record.command = std::move(result->record.command);
    record.outputs = std::move(result->record.outputs);
    record.log = result->record.log;
    if (result->maker == run_.id) {
      record.cache_note = "it finished before the run was resumed";
      record.attempts = result->record.attempts;
      record.start_time = result->record.start_time;
      record.duration = result->record.duration;
    } else {
      record.cache_note = kMadeByRun + result->maker;
    }
    return true;
  }

  absl::Status Keep(const Launch& launch, const Fingerprint& fingerprint,
                    Footprint footprint) override {
    // Many programs exit with status 0 after a failed write.
    if (penstock::internal::IsOnFullDisk(run_.folder)) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the disk of ", run_.folder,
                       " is full, so its outputs may be cut short"));
    }
    if (fingerprint.key.empty()) return absl::OkStatus();
    return results_->Add(fingerprint.key, launch.record,
                         PackEvidence(witness_.Record(launch, fingerprint,
                                                      std::move(footprint))));
  }

 private:
  // Fails if a file or the store cannot be read.
  absl::StatusOr<Lookup> Find(const ReadyTask& task, Launch& launch,
                              Fingerprint& fingerprint) {
    const std::optional<std::string> bar = rules_.WhyBarred(task);
    if (results_ == nullptr) return Miss{bar.value_or(kNoResult)};
    if (const std::optional<std::string> name = UnmadeInput(task);
        name && task.task->cache_key.empty()) {
      return Miss{bar.value_or(absl::StrCat(
          "input ", Quoted(*name), " comes from a task that would run"))};
    }
    const Digests::GiveUp give_up = [&] { return launch.stop.requests() > 0; };
    PENSTOCK_ASSIGN_OR_RETURN(Provenance provenance,
                              launcher_.Identify(launch));
    PENSTOCK_ASSIGN_OR_RETURN(
        fingerprint,
        TakeFingerprint(task, run_, std::move(provenance), digests_, give_up));

    std::vector<Results::Id> candidates;
    std::optional<Results::Id> own;
    // An exit task must clean up after this start of the run too.
    if (run_.is_resumed() && !task.in_exit_task && !rules_.IsForced(task)) {
      PENSTOCK_ASSIGN_OR_RETURN(own, results_->OfThisRun(task.path));
      if (own) candidates.push_back(*own);
    }
    // Equal tasks of one run never share a result, since that would depend on
    // timing.
    if (!bar) {
      PENSTOCK_ASSIGN_OR_RETURN(const auto others,
                                results_->WithKey(fingerprint.key, task.path));
      candidates.insert(candidates.end(), others.begin(), others.end());
    }

    Witness::Inquiry inquiry{task.inputs.ports, fingerprint,
                             rules_.IsAsked(task), give_up};
    std::string reason;
    for (const Results::Id id : candidates) {
      PENSTOCK_ASSIGN_OR_RETURN(std::optional<StoredResult> result,
                                results_->Load(id));
      const std::optional<Evidence> evidence =
          result ? UnpackEvidence(result->evidence) : std::nullopt;
      if (!evidence) continue;
      std::string flaw = witness_.Flaw(*evidence, inquiry);
      if (flaw.empty()) {
        PENSTOCK_ASSIGN_OR_RETURN(
            const bool kept, id == own ? true : results_->Adopt(id, task.path));
        if (kept) return *std::move(result);
      }
      if (reason.empty()) reason = std::move(flaw);
    }
    if (!reason.empty() || bar) return Miss{reason.empty() ? *bar : reason};
    return WhatChanged(task, fingerprint);
  }

  absl::StatusOr<Lookup> WhatChanged(const ReadyTask& task,
                                     const Fingerprint& fingerprint) const {
    PENSTOCK_ASSIGN_OR_RETURN(const std::optional<Results::Id> id,
                              results_->Latest(task.path));
    if (!id) return Miss{kNoResult};
    PENSTOCK_ASSIGN_OR_RETURN(const std::optional<StoredResult> latest,
                              results_->Load(*id));
    const std::optional<Evidence> evidence =
        latest ? UnpackEvidence(latest->evidence) : std::nullopt;
    const std::string change =
        evidence
            ? DescribeChange(evidence->parts, evidence->variables, fingerprint)
            : "";
    return Miss{change.empty() ? kNoResult : change};
  }

  void NoteMiss(const std::string& reason, Launch& launch) {
    launch.record.cache_note = reason;
    if (!run_.dry_run) return;
    for (const auto& [name, artifacts] : PlannedOutputs(launch).artifacts) {
      unmade_.insert(artifacts.items.front().uri);
    }
  }

  // In a dry run: an input that only running could give.
  std::optional<std::string> UnmadeInput(const ReadyTask& task) const {
    if (!task.inputs.unknown.empty()) return *task.inputs.unknown.begin();
    for (const auto& [name, artifacts] : task.inputs.ports.artifacts) {
      for (const Artifact& artifact : artifacts.items) {
        if (unmade_.contains(artifact.uri)) return name;
      }
    }
    return std::nullopt;
  }

  const ReuseRules rules_;
  Results* const results_;
  const RunContext& run_;
  Launcher& launcher_;
  Digests& digests_;
  const Witness witness_;
  // In a dry run: the output artifacts of tasks that would run.
  std::set<std::string> unmade_;
};

}  // namespace

std::unique_ptr<Cache> NewStoredCache(ReuseRules rules, Results* results,
                                      const RunContext& run, Launcher& launcher,
                                      Digests& digests,
                                      CodeVersions& versions) {
  return std::make_unique<StoredCache>(std::move(rules), results, run, launcher,
                                       digests, versions);
}

}  // namespace penstock::runner::internal

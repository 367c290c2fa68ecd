#include "penstock/runtime/analysis/fitting/profile_jobs.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/profiling/profile.h"
#include "penstock/runtime/analysis/profiling/profiler.h"
#include "penstock/runtime/analysis/profiling/summary.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis::internal {
namespace {

Job ProfileJob(const NodePtr& input) {
  const Reduction reduction = {"Profile", "", [kind = input->type->kind] {
                                 return std::make_unique<Profiler>(kind);
                               }};
  const NodePtr analyzer =
      MakeAnalyzer(reduction.name, kTable, {input}, reduction, nullptr);
  return {.key = penstock::internal::Digest(analyzer->digest),
          .inputs = {input},
          .analyzers = {analyzer}};
}

// Returns a copy of `fitting` that has `more` after its own jobs.
Fitting WithMoreJobs(const Fitting& fitting, std::span<const Job> more) {
  std::vector<Job> jobs(fitting.jobs().begin(), fitting.jobs().end());
  jobs.insert(jobs.end(), more.begin(), more.end());
  return fitting.WithJobs(std::move(jobs));
}

}  // namespace

ProfileJobs::ProfileJobs(const Fitting& fitting, const FitOptions& options) {
  if (!options.profile || fitting.phase() > 0 || fitting.version() == 1) return;
  std::vector<NodePtr> roots;
  for (const Job& job : fitting.jobs())
    roots.insert(roots.end(), job.inputs.begin(), job.inputs.end());
  absl::flat_hash_set<std::string> seen;
  const auto add_inputs = [&](const std::vector<NodePtr>& nodes) {
    for (const NodePtr& node : nodes) {
      if (node->role == Node::Role::kInput && seen.insert(node->digest).second)
        jobs_.push_back(ProfileJob(node));
    }
  };
  add_inputs(InOrder(roots));
  // A profile describes the data as it comes, so it cannot share a scan that
  // drops rows.
  if (fitting.drops().empty()) needed_ = jobs_.size();
  add_inputs(fitting.plan().internal_graph().nodes);
  totals_.resize(jobs_.size());
}

absl::StatusOr<Accumulators> ProfileJobs::ReduceWith(
    const Fitting& fitting, std::span<const Snapshot> data,
    const FitOptions& options) {
  absl::StatusOr<Accumulators> totals;
  if (fitting.drops().empty() || jobs_.empty())
    totals = Reduce(WithMoreJobs(fitting, jobs_), data, options);
  if (!totals.ok() && needed_ < jobs_.size()) {
    totals =
        Reduce(WithMoreJobs(fitting, jobs().first(needed_)), data, options);
    PENSTOCK_RETURN_IF_ERROR(totals.status());
    FitOptions quiet = options;
    quiet.progress = nullptr;
    TryAlone(fitting, needed_, jobs_.size(), data, quiet);
    if (options.stop.stop_requested())
      return absl::CancelledError("the fit was stopped");
  }
  PENSTOCK_RETURN_IF_ERROR(totals.status());
  const size_t own = fitting.jobs().size();
  std::ranges::move(std::span(*totals).subspan(own), totals_.begin());
  totals->resize(own);
  return totals;
}

// Halves a range of jobs until the faulty inputs are found.
void ProfileJobs::TryAlone(const Fitting& fitting, size_t begin, size_t end,
                           std::span<const Snapshot> data,
                           const FitOptions& options) {
  const std::span<const Job> some = jobs().subspan(begin, end - begin);
  absl::StatusOr<Accumulators> totals =
      Reduce(fitting.OnAllRows({some.begin(), some.end()}), data, options);
  if (totals.ok()) {
    std::ranges::move(*totals, std::span(totals_).subspan(begin).begin());
  } else if (some.size() > 1) {
    const size_t middle = begin + some.size() / 2;
    TryAlone(fitting, begin, middle, data, options);
    TryAlone(fitting, middle, end, data, options);
  }
}

void ProfileJobs::Save(Encoder& out) const {
  for (size_t job = 0; job < jobs_.size(); ++job) {
    out.Put(jobs_[job].key);
    out.Put(totals_[job] != nullptr);
    if (totals_[job]) totals_[job]->Save(out);
  }
}

absl::Status ProfileJobs::MergeShard(Decoder& in) {
  const bool first = !std::exchange(has_shards_, true);
  // A part may end before its profiles.
  const bool has_profiles = !in.Done();
  for (size_t job = 0; job < jobs_.size(); ++job) {
    std::unique_ptr<Accumulator> later;
    if (has_profiles) {
      if (in.GetText() != jobs_[job].key) in.Fail();
      if (in.Get<bool>()) later = jobs_[job].Make();
      if (later) later->Load(in);
    }
    if (later && (first || totals_[job])) {
      PENSTOCK_RETURN_IF_ERROR(
          MergeInto(jobs_[job], totals_[job], std::move(later)));
    } else {
      totals_[job] = nullptr;
    }
  }
  return absl::OkStatus();
}

void ProfileJobs::Finish(Fitting& fitting, int threads) const {
  std::vector<size_t> read;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    if (totals_[job]) read.push_back(job);
  }
  if (read.empty()) return;
  std::vector<InputProfile> profiles(read.size());
  penstock::internal::ForEach(read.size(), threads, [&](size_t i) {
    const Node& input = *jobs_[read[i]].inputs[0];
    profiles[i] =
        Summarize(input, static_cast<const Profiler&>(*totals_[read[i]]));
  });
  fitting.set_profile(EncodeProfiles(profiles));
}

}  // namespace penstock::analysis::internal

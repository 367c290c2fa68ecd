#include "penstock/runtime/analysis/fitting/reduce.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/evaluation/sieve.h"
#include "penstock/runtime/analysis/fitting/cache.h"
#include "penstock/runtime/analysis/fitting/job_groups.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;
using ::penstock::internal::ForEach;
using ::penstock::internal::Gates;
using ::penstock::internal::OnThreads;
using ::penstock::internal::ThreadCount;

// One dataset, while it is read.
struct Part {
  const Snapshot* snapshot;
  Accumulators totals;
  // The jobs that the cache lacks. If there are any, the rest is set.
  std::vector<size_t> missing;
  std::shared_ptr<const JobGroups> groups;
  std::unique_ptr<Scan> scan;
  std::optional<int64_t> total_rows;
  int64_t rows = 0;
  // The ticket of its first chunk.
  size_t first_ticket = 0;
};

// A chunk to accumulate or, with none, the end of a dataset.
struct Item {
  size_t ticket;
  std::shared_ptr<Part> part;
  std::unique_ptr<Chunk> chunk;
};

// Threads take items in order and accumulate them side by side. Then they pass
// a gate for each job, to merge, and a last one, to report. So the order of
// merging is fixed, and memory is that of one chunk for each thread.
class Pass {
 public:
  Pass(const Fitting& fitting, std::span<const Snapshot> data,
       const FitOptions& options)
      : fitting_(fitting),
        jobs_(fitting.jobs()),
        options_(options),
        waiting_(data),
        gates_(jobs_.size() + 1),
        totals_(jobs_.size()) {
    if (!options.cache.empty()) cache_.emplace(options.cache);
  }

  absl::StatusOr<Accumulators> Run() && {
    OnThreads(ThreadCount(options_.threads), [this] {
      while (std::optional<Item> item = Next())
        item->chunk ? DoChunk(*item) : DoEnd(*item);
    });
    if (failed_) return error_;
    for (size_t job = 0; job < jobs_.size(); ++job) {
      if (!totals_[job]) totals_[job] = jobs_[job].Make();
    }
    return std::move(totals_);
  }

 private:
  absl::Status Stopped() const {
    return options_.stop.stop_requested()
               ? absl::CancelledError("the fit was stopped")
               : absl::OkStatus();
  }

  // Keeps the error that comes first in the data, whichever thread is first.
  void Note(const Item& item, const absl::Status& status) {
    if (status.ok()) return;
    const std::lock_guard lock(error_mutex_);
    if (failed_ && error_ticket_ <= item.ticket) return;
    error_ = At(item.part->snapshot->dataset.name(), status);
    error_ticket_ = item.ticket;
    failed_ = true;
  }

  absl::Status Open(Part& part) {
    PENSTOCK_RETURN_IF_ERROR(Stopped());
    for (size_t job = 0; job < jobs_.size(); ++job) {
      if (cache_)
        part.totals[job] = cache_->Find(part.snapshot->fingerprint, jobs_[job]);
      if (!part.totals[job]) part.missing.push_back(job);
    }
    if (part.missing.empty()) return absl::OkStatus();
    if (!groups_ || part.missing != groups_->all.jobs) {
      PENSTOCK_ASSIGN_OR_RETURN(
          JobGroups groups, GroupJobs(jobs_, part.missing, fitting_.version()));
      groups_ = std::make_shared<const JobGroups>(std::move(groups));
    }
    part.groups = groups_;
    PENSTOCK_ASSIGN_OR_RETURN(
        part.scan,
        OpenWithout(fitting_.drops(), part.snapshot->dataset.internal_source(),
                    groups_->all.program->inputs(),
                    {.version = fitting_.version()}));
    part.total_rows = part.scan->rows();
    return absl::OkStatus();
  }

  std::optional<Item> Next() {
    const std::lock_guard lock(next_mutex_);
    if (failed_ || (!part_ && waiting_.empty())) return std::nullopt;
    Item item = {tickets_++, part_};
    if (!part_) {
      item.part = part_ = std::make_shared<Part>(
          Part{&waiting_.front(), Accumulators(jobs_.size())});
      part_->first_ticket = item.ticket;
      waiting_ = waiting_.subspan(1);
      Note(item, Open(*part_));
    }
    if (part_->scan) {
      absl::StatusOr<std::unique_ptr<Chunk>> chunk = part_->scan->Next();
      Note(item, chunk.status());
      if (chunk.ok()) item.chunk = *std::move(chunk);
    }
    if (!item.chunk) part_ = nullptr;
    return item;
  }

  // Reads `chunk`, which is that of `item` or some of its columns.
  absl::Status Accumulate(const Item& item, Chunk& chunk, const JobGroup& group,
                          Accumulators& partial, int64_t& rows) const {
    const Part& part = *item.part;
    rows = 0;
    for (size_t job : group.jobs) {
      partial[job] = jobs_[job].Make();
      partial[job]->BeginChunk(item.ticket - part.first_ticket,
                               part.total_rows);
    }
    Workspace workspace(group.program);
    PENSTOCK_RETURN_IF_ERROR(chunk.Read([&](const Batch& batch) {
      PENSTOCK_RETURN_IF_ERROR(Stopped());
      PENSTOCK_RETURN_IF_ERROR(workspace.Run(batch));
      std::span<const Cells* const> columns = workspace.results();
      for (size_t job : group.jobs) {
        const size_t count = jobs_[job].inputs.size();
        const absl::Status status = partial[job]->Add(columns.first(count));
        if (!status.ok()) return At(Describe(*jobs_[job].analyzers[0]), status);
        columns = columns.subspan(count);
      }
      rows += static_cast<int64_t>(batch.rows);
      return absl::OkStatus();
    }));
    for (size_t job : group.jobs) partial[job]->EndChunk();
    return absl::OkStatus();
  }

  // Returns false if the chunk cannot be read by groups, or has a fault. It is
  // then read whole, which meets the fault that comes first in its rows.
  bool AccumulateApart(const Item& item, Accumulators& partial,
                       int64_t& rows) const {
    const std::vector<JobGroup>& groups = item.part->groups->apart;
    return !groups.empty() &&
           std::ranges::all_of(groups, [&](const JobGroup& group) {
             const std::unique_ptr<Chunk> some =
                 item.chunk->Only(group.columns);
             return some && Accumulate(item, *some, group, partial, rows).ok();
           });
  }

  void DoChunk(Item& item) {
    Accumulators partial(jobs_.size());
    int64_t rows = 0;
    if (!AccumulateApart(item, partial, rows))
      Note(item, Accumulate(item, *item.chunk, item.part->groups->all, partial,
                            rows));
    item.chunk.reset();
    for (size_t job = 0; job < jobs_.size(); ++job) {
      gates_.Pass(job, item.ticket, [&] {
        if (!failed_)
          Note(item, MergeInto(jobs_[job], item.part->totals[job],
                               std::move(partial[job])));
      });
    }
    Report(item, rows, /*done=*/false);
  }

  absl::Status Close(Part& part, size_t job, bool fresh) {
    if (job == 0 && part.scan) {
      PENSTOCK_RETURN_IF_ERROR(CheckUnchanged(
          part.snapshot->dataset.internal_source(), part.snapshot->stamp));
    }
    if (!part.totals[job]) part.totals[job] = jobs_[job].Make();
    if (cache_ && fresh) {
      PENSTOCK_RETURN_IF_ERROR(cache_->Store(part.snapshot->fingerprint,
                                             jobs_[job], *part.totals[job]));
    }
    return MergeInto(jobs_[job], totals_[job], std::move(part.totals[job]));
  }

  void DoEnd(const Item& item) {
    for (size_t job = 0; job < jobs_.size(); ++job) {
      const bool fresh = std::ranges::binary_search(item.part->missing, job);
      gates_.Pass(job, item.ticket, [&] {
        if (!failed_) Note(item, Close(*item.part, job, fresh));
      });
    }
    Report(item, 0, /*done=*/true);
  }

  void Report(const Item& item, int64_t rows, bool done) {
    gates_.Pass(jobs_.size(), item.ticket, [&] {
      Part& part = *item.part;
      part.rows += rows;
      if (failed_ || !options_.progress) return;
      options_.progress({fitting_.phase(), fitting_.phases(),
                         part.snapshot->dataset.name(), part.rows,
                         part.total_rows, part.missing.empty(), done});
    });
  }

  const Fitting& fitting_;
  const std::span<const Job> jobs_;
  const FitOptions& options_;
  std::optional<Cache> cache_;

  std::mutex next_mutex_;
  std::span<const Snapshot> waiting_;
  std::shared_ptr<Part> part_;
  size_t tickets_ = 0;
  // The groups made last, which the next dataset is likely to need too.
  std::shared_ptr<const JobGroups> groups_;

  Gates gates_;
  Accumulators totals_;

  std::mutex error_mutex_;
  std::atomic<bool> failed_ = false;
  absl::Status error_;
  size_t error_ticket_ = 0;
};

absl::Status Take(Snapshot& snapshot, const FitOptions& options) {
  const DataSource& source = snapshot.dataset.internal_source();
  PENSTOCK_ASSIGN_OR_RETURN(snapshot.stamp, source.TakeStamp());
  if (options.cache.empty()) return absl::OkStatus();
  PENSTOCK_ASSIGN_OR_RETURN(
      snapshot.fingerprint,
      Cache(options.cache).Fingerprint(source, snapshot.stamp));
  return absl::OkStatus();
}

}  // namespace

absl::Status MergeInto(const Job& job, std::unique_ptr<Accumulator>& total,
                       std::unique_ptr<Accumulator> later) {
  if (!total)
    total = std::move(later);
  else if (later) {
    if (absl::Status status = total->Merge(*later); !status.ok())
      return At(Describe(*job.analyzers[0]), status);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Snapshot>> TakeSnapshots(
    std::span<const Dataset> datasets, const FitOptions& options) {
  std::vector<Snapshot> snapshots;
  std::vector<absl::StatusOr<std::vector<Dataset>>> parts(datasets.size());
  ForEach(datasets.size(), ThreadCount(options.threads),
          [&](size_t i) { parts[i] = datasets[i].internal_source().Parts(); });
  for (size_t i = 0; i < datasets.size(); ++i) {
    PENSTOCK_RETURN_IF_ERROR(At(datasets[i].name(), parts[i].status()));
    if (parts[i]->empty()) snapshots.push_back({datasets[i]});
    for (const Dataset& part : *parts[i]) snapshots.push_back({part});
  }
  std::vector<absl::Status> statuses(snapshots.size());
  ForEach(snapshots.size(), ThreadCount(options.threads), [&](size_t i) {
    statuses[i] = At(snapshots[i].dataset.name(), Take(snapshots[i], options));
  });
  for (const absl::Status& status : statuses) PENSTOCK_RETURN_IF_ERROR(status);
  return snapshots;
}

absl::StatusOr<Conventions> TakeConventions(std::span<const Dataset> datasets,
                                            int threads) {
  std::vector<absl::StatusOr<Conventions>> each(datasets.size());
  ForEach(datasets.size(), ThreadCount(threads), [&](size_t i) {
    each[i] = datasets[i].internal_source().TakeConventions();
  });
  Conventions all;
  for (size_t i = 0; i < each.size(); ++i) {
    PENSTOCK_RETURN_IF_ERROR(At(datasets[i].name(), each[i].status()));
    all.Merge(*each[i]);
  }
  return all;
}

absl::StatusOr<Accumulators> Reduce(const Fitting& fitting,
                                    std::span<const Snapshot> data,
                                    const FitOptions& options) {
  return Pass(fitting, data, options).Run();
}

}  // namespace penstock::analysis::internal

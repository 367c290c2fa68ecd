// Splits the jobs of a scan into groups that share no input column.
//
// Where a chunk stores its columns apart, it is read once for each group. The
// pages, dictionaries and hash tables of one group then stay in the CPU's
// cache, which those of all columns together would not.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_JOB_GROUPS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_JOB_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/fitting/fitting.h"

namespace penstock::analysis::internal {

struct JobGroup {
  // These are places in the list of all jobs.
  std::vector<size_t> jobs;
  // It computes the inputs of each job in turn.
  std::shared_ptr<const Program> program;
  // The places of the program's inputs among the columns of the scan.
  std::vector<size_t> columns;
};

struct JobGroups {
  // Its program's inputs are the columns of the scan.
  JobGroup all;
  // The same jobs in independent groups, or none if there would be only one.
  std::vector<JobGroup> apart;
};

// Groups the `wanted` ones of `jobs`, for a fit of this `version`.
absl::StatusOr<JobGroups> GroupJobs(std::span<const Job> jobs,
                                    std::vector<size_t> wanted,
                                    uint32_t version);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_JOB_GROUPS_H_

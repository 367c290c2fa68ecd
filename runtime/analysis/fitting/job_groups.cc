#include "penstock/runtime/analysis/fitting/job_groups.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

std::vector<NodePtr> RootsOf(std::span<const Job> jobs, const JobGroup& group) {
  std::vector<NodePtr> roots;
  for (const size_t job : group.jobs)
    roots.insert(roots.end(), jobs[job].inputs.begin(), jobs[job].inputs.end());
  return roots;
}

// Sets of the columns of a scan, in which two columns are together if some node
// or job needs both.
class ColumnSets {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  explicit ColumnSets(std::span<const NodePtr> roots) {
    for (const NodePtr& node : InOrder(roots)) {
      const bool is_input = node->role == Node::Role::kInput;
      const size_t column = is_input ? parents_.size() : Join(node->inputs);
      if (is_input) parents_.push_back(column);
      columns_[node->digest] = column;
    }
  }

  size_t PlaceOf(const Node& input) const { return columns_.at(input.digest); }

  // Makes one set of the columns that `nodes` need, and returns the column that
  // stands for it, or kNone if they are all constants.
  size_t Join(std::span<const NodePtr> nodes) {
    size_t joined = kNone;
    for (const NodePtr& node : nodes) {
      size_t column = columns_.at(node->digest);
      if (column == kNone) continue;
      while (parents_[column] != column)
        column = parents_[column] = parents_[parents_[column]];
      if (joined == kNone) joined = column;
      parents_[column] = joined;
    }
    return joined;
  }

 private:
  // By digest, one of the columns that each node needs.
  absl::flat_hash_map<std::string_view, size_t> columns_;
  std::vector<size_t> parents_;
};

}  // namespace

absl::StatusOr<JobGroups> GroupJobs(std::span<const Job> jobs,
                                    std::vector<size_t> wanted,
                                    uint32_t version) {
  JobGroups groups = {.all = {std::move(wanted)}};
  const std::vector<NodePtr> roots = RootsOf(jobs, groups.all);
  PENSTOCK_ASSIGN_OR_RETURN(groups.all.program,
                            Program::Compile(roots, {.version = version}));
  ColumnSets sets(roots);
  for (const size_t job : groups.all.jobs) sets.Join(jobs[job].inputs);
  absl::flat_hash_map<size_t, size_t> places;
  for (const size_t job : groups.all.jobs) {
    const auto [place, added] =
        places.emplace(sets.Join(jobs[job].inputs), groups.apart.size());
    if (added) groups.apart.emplace_back();
    groups.apart[place->second].jobs.push_back(job);
  }
  if (groups.apart.size() == 1) groups.apart.clear();

  for (JobGroup& group : groups.apart) {
    const std::vector<NodePtr> own = RootsOf(jobs, group);
    PENSTOCK_ASSIGN_OR_RETURN(group.program,
                              Program::Compile(own, {.version = version}));
    for (const NodePtr& node : InOrder(own)) {
      if (node->role == Node::Role::kInput)
        group.columns.push_back(sets.PlaceOf(*node));
    }
  }
  return groups;
}

}  // namespace penstock::analysis::internal

#include "penstock/runtime/analysis/fitting/fitting.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/fitting/dropping.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/kernels/row_functions.h"
#include "penstock/runtime/analysis/kernels/scalers.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::At;
using ::penstock::internal::Digest;
using ::penstock::internal::ForEach;

using Role = Node::Role;

absl::StatusOr<NodePtr> ConstantFor(const Node& node,
                                    absl::StatusOr<Frame> result) {
  if (!result.ok()) return At(Describe(node), result.status());
  if (node.type &&
      (result->size() != 1 || result->front().type() != *node.type ||
       result->front().rows() != 1)) {
    return At(Describe(node),
              absl::InternalError(absl::StrCat("its result is not one ",
                                               ToString(*node.type))));
  }
  return MakeConstant(node.type, *std::move(result));
}

// The value of a mapper of constants.
absl::StatusOr<NodePtr> Fold(const NodePtr& mapper, uint32_t version) {
  PENSTOCK_ASSIGN_OR_RETURN(
      auto program, Program::Compile({&mapper, 1}, {.version = version}));
  Workspace workspace(std::move(program));
  PENSTOCK_RETURN_IF_ERROR(workspace.Run({.rows = 1}));
  Frame frame = {Array("value", *mapper->type)};
  Append(*workspace.results()[0], frame[0]);
  return MakeConstant(mapper->type, std::move(frame));
}

// Whether version 1 may have given other values for `columns`. Its cache
// entries for all other columns are still right.
bool ChangedSinceVersion1(const std::vector<NodePtr>& columns) {
  return std::ranges::any_of(InOrder(columns), [](const NodePtr& node) {
    return node->role == Role::kInput ? node->type->kind == Kind::kText
                                      : IsScaler(node->name);
  });
}

struct Extracted {
  absl::StatusOr<NodePtr> constant;
  std::vector<std::string> warnings;
};

}  // namespace

bool Job::IsCacheable() const {
  return !analyzers[0]->reduction.custom_class && !has_custom_drops &&
         !CallsRowFunction(inputs);
}

absl::StatusOr<Fitting> Fitting::Start(Plan plan, uint32_t version) {
  Fitting fitting(std::move(plan), version);
  PENSTOCK_RETURN_IF_ERROR(fitting.BeginPhase());
  return fitting;
}

Fitting Fitting::OnAllRows(std::vector<Job> jobs) const {
  Fitting copy = WithJobs(std::move(jobs));
  copy.drops_.clear();
  return copy;
}

Fitting Fitting::WithJobs(std::vector<Job> jobs) const {
  Fitting copy = *this;
  copy.jobs_ = std::move(jobs);
  return copy;
}

std::vector<const Node*> Fitting::AnalyzersOf(int phase) const {
  std::vector<const Node*> analyzers;
  for (const NodePtr& node : plan_.internal_graph().nodes) {
    if (node->role == Role::kAnalyzer && node->level == phase + 1)
      analyzers.push_back(node.get());
  }
  return analyzers;
}

void Fitting::Save(Encoder& out) const {
  out.Put<uint64_t>(phase_);
  for (int phase = 0; phase < phase_; ++phase) {
    for (const Node* analyzer : AnalyzersOf(phase)) {
      out.Put(analyzer->digest);
      out.Put(*resolved_.at(analyzer->digest)->constant);
    }
  }
  out.Put<uint64_t>(warnings_.size());
  for (const std::string& warning : warnings_) out.Put(warning);
  if (!profile_.empty()) out.Put(profile_);
}

absl::StatusOr<Fitting> Fitting::Resume(Plan plan, uint32_t version,
                                        Decoder& in) {
  const absl::Status foreign =
      absl::InvalidArgumentError("it holds the results of another function");
  PENSTOCK_ASSIGN_OR_RETURN(Fitting fitting, Start(std::move(plan), version));
  for (auto left = in.Get<uint64_t>(); left > 0; --left) {
    if (fitting.done()) return foreign;
    for (const Node* analyzer : fitting.AnalyzersOf(fitting.phase_)) {
      if (in.GetText() != analyzer->digest) return foreign;
      PENSTOCK_ASSIGN_OR_RETURN(fitting.resolved_[analyzer->digest],
                                ConstantFor(*analyzer, in.GetFrame()));
    }
    ++fitting.phase_;
    PENSTOCK_RETURN_IF_ERROR(fitting.BeginPhase());
  }
  for (size_t left = in.GetCount(); left > 0; --left)
    fitting.warnings_.emplace_back(in.GetText());
  if (!in.Done()) fitting.profile_ = in.GetText();
  if (!in.ok()) return foreign;
  return fitting;
}

std::vector<NodePtr> Fitting::ResolvedInputs(const Node& node) const {
  std::vector<NodePtr> inputs;
  for (const NodePtr& input : node.inputs)
    inputs.push_back(resolved_.at(input->digest));
  return inputs;
}

absl::StatusOr<NodePtr> Fitting::Resolve(const NodePtr& node) const {
  if (node->role == Role::kMapper) {
    NodePtr mapper = WithInputs(*node, ResolvedInputs(*node));
    return node->varies ? mapper : Fold(mapper, version_);
  }
  if (node->role != Role::kDerived) return node;
  std::vector<const Frame*> frames;
  for (const NodePtr& input : ResolvedInputs(*node))
    frames.push_back(input->constant.get());
  return ConstantFor(*node, node->derivation(frames));
}

absl::Status Fitting::BeginPhase() {
  jobs_.clear();
  absl::flat_hash_map<std::string, size_t> places;
  for (const NodePtr& node : plan_.internal_graph().nodes) {
    if (node->role != Role::kAnalyzer) {
      if (node->level != phase_) continue;
      PENSTOCK_ASSIGN_OR_RETURN(NodePtr resolved, Resolve(node));
      resolved_[node->digest] = std::move(resolved);
    } else if (node->level == phase_ + 1) {
      Job job = {Encode(node->reduction.name, node->reduction.parameters),
                 ResolvedInputs(*node)};
      for (const NodePtr& input : job.inputs) job.key += input->digest;
      if (version_ > 1 && ChangedSinceVersion1(job.inputs))
        job.key += Encode(version_);
      job.key = Digest(job.key);
      const auto [place, added] = places.emplace(job.key, jobs_.size());
      if (added) jobs_.push_back(std::move(job));
      jobs_[place->second].analyzers.push_back(node);
    }
  }
  ResolveDrops();
  return absl::OkStatus();
}

void Fitting::ResolveDrops() {
  drops_ = DropsInPhase(plan_.internal_graph(), phase_);
  for (NodePtr& condition : drops_) {
    condition = resolved_.at(condition->digest);
    const bool is_custom = CallsRowFunction({&condition, 1});
    for (Job& job : jobs_) {
      job.key = Digest(job.key + condition->digest);
      job.has_custom_drops |= is_custom;
    }
  }
}

absl::Status Fitting::FinishPhase(Accumulators totals, int threads) {
  std::vector<std::vector<Extracted>> results(jobs_.size());
  std::vector<size_t> largest_first(jobs_.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(),
                           [&](size_t job) { return totals[job]->KeyCount(); });
  ForEach(jobs_.size(), threads, [&](size_t turn) {
    const size_t job = largest_first[turn];
    std::vector<absl::StatusOr<Frame>> frames;
    for (const NodePtr& analyzer : jobs_[job].analyzers) {
      frames.push_back(analyzer->extraction(
          *totals[job], results[job].emplace_back().warnings));
    }
    totals[job].reset();
    for (size_t i = 0; i < frames.size(); ++i) {
      results[job][i].constant =
          ConstantFor(*jobs_[job].analyzers[i], std::move(frames[i]));
    }
  });
  for (size_t job = 0; job < jobs_.size(); ++job) {
    for (size_t i = 0; i < results[job].size(); ++i) {
      const Node& analyzer = *jobs_[job].analyzers[i];
      PENSTOCK_ASSIGN_OR_RETURN(resolved_[analyzer.digest],
                                results[job][i].constant);
      for (const std::string& warning : results[job][i].warnings) {
        warnings_.push_back(absl::StrCat(Describe(analyzer), ": ", warning));
      }
    }
  }
  ++phase_;
  return BeginPhase();
}

absl::StatusOr<FittedTransform> Fitting::Transform(
    Conventions conventions) const {
  Fitted fitted = {plan_.internal_graph().columns, plan_.internal_graph().kept,
                   warnings_};
  for (Named& named : fitted.columns)
    named.node = resolved_.at(named.node->digest);
  for (Named& named : fitted.kept)
    named.node = resolved_.at(named.node->digest);
  fitted.rows = plan_.internal_graph().rows;
  for (NodePtr& node : fitted.rows.drops) node = resolved_.at(node->digest);
  for (Named& named : fitted.rows.parts)
    named.node = resolved_.at(named.node->digest);
  if (conventions.nulls_differ) {
    fitted.warnings.emplace_back(
        "the files have different null markers, so the transform keeps none; "
        "give them with the data that it is applied to");
  }
  fitted.conventions = std::move(conventions);
  fitted.profile = profile_;
  return Complete(std::move(fitted));
}

}  // namespace penstock::analysis::internal

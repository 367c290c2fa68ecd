// How the passes for a cluster change a plan.
//
// A pass adds steps and moves steps into new groups, without a thought for who
// reads them or waits for them. It then calls Rewire, which mends all of that
// at once. Until then, `children`, `passed` and Contains() are out of date.

#ifndef PENSTOCK_COMPILER_PASSES_CLUSTER_EDITS_H_
#define PENSTOCK_COMPILER_PASSES_CLUSTER_EDITS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/plan/connector_scripts.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Adds a hidden group or loop to `scope`. `word` goes into its name.
ScopeId AddHiddenGroup(PipelinePlan& plan, std::string_view word, ScopeId scope,
                       Site site, Node::Kind kind = Node::Kind::kGroup);

// Puts `members`, which are siblings, into a new hidden group.
ScopeId Enclose(PipelinePlan& plan, std::span<const StepId> members,
                std::string_view word, Node::Kind kind = Node::Kind::kGroup);

// Adds a connector that has no inputs yet.
StepId AddConnector(PipelinePlan& plan, const ConnectorForm& form,
                    ScopeId scope, Site site);

// Adds a connector that reads `input`, and returns its output.
ChannelId Connect(PipelinePlan& plan, const ConnectorForm& form, Binding input,
                  ScopeId scope, Site site);

// Adds a hidden importer of `uri` to `scope`, and returns its artifact.
ChannelId ImportHidden(PipelinePlan& plan, Binding uri, const Type& type,
                       ScopeId scope, Site site);

// Makes the loop `id` run over `descriptions`, a list that kDescribe gave, and
// returns the artifact of each iteration.
ChannelId RestoreEach(PipelinePlan& plan, ScopeId id, ChannelId descriptions,
                      const Type& type);

// Makes `group` export the first of `channels` that has a value, and returns
// that output of the group.
ChannelId AddExport(PipelinePlan& plan, ScopeId group, const Type& type,
                    std::vector<ChannelId> channels);

// Returns what a group exports as its output `channel`.
Export& ExportOf(PipelinePlan& plan, ChannelId channel);

// Returns the step that makes the output `id`, seen through the groups that
// only pass it out. That may be a loop or an If.
const PlanStep& OriginOf(PipelinePlan& plan, ChannelId id);

// Makes each new group export what is read from outside it, joins dependencies
// to siblings, and routes the channels again.
void Rewire(PipelinePlan& plan);

// With these a pass can tell that it has nothing to do, in a small part of the
// time that a walk over the inputs of a large plan takes.
bool HasStepOf(const PipelinePlan& plan, Node::Kind kind);
bool HasChannelOf(const PipelinePlan& plan, Type::Kind kind);

// Marks the channels whose values a cluster looks up: those that a step reads,
// and those that the exports lead to from there. No cluster looks up the
// pipeline's own outputs. Unless `through_loops`, it stops at each loop.
IdVector<ChannelId, bool> FindLookedUp(PipelinePlan& plan, bool through_loops);

// Whether the marks of FindLookedUp include this export of `group`.
inline bool IsLookedUp(const IdVector<ChannelId, bool>& marks,
                       const Export& output) {
  return output.channels[0].index() < marks.size() && marks[output.channels[0]];
}

// Warns that a cluster is sure to refuse the pipeline or to run it wrongly.
Diagnostic& RuleOutCluster(const PipelinePlan& plan, Site site,
                           std::string message);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_CLUSTER_EDITS_H_

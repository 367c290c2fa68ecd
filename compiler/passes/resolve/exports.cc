#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/resolve/resolver.h"

namespace penstock::internal {
namespace {

// The node that a value comes from, seen through groups that only pass it on.
const Node* Origin(const Graph& graph, const Expr& any) {
  const Expr* value = &Uncast(any);
  while (value->kind == Expr::Kind::kOutput && value->graph == graph.identity) {
    const Node& node = graph.nodes[value->node];
    if (node.kind != Node::Kind::kGroup &&
        node.kind != Node::Kind::kExitScope &&
        node.kind != Node::Kind::kGuarded) {
      return &node;
    }
    value = &Uncast(*node.results[value->output].value);
  }
  return nullptr;
}

// Whether a parameter must go through a task before `group` exports it. A
// cluster follows exports down to a task: it flattens every loop on the way,
// and cannot collect from merged branches.
bool NeedsTask(const Node& group, const Returned& result, const Node* origin) {
  if (origin == nullptr || group.kind != Node::Kind::kLoop) return false;
  const bool may_be_collected =
      origin->kind == Node::Kind::kLoop ||
      (origin->kind == Node::Kind::kTask &&
       origin->component->implementation->kind == Implementation::Kind::kIr &&
       Uncast(*result.value).type.kind == Type::Kind::kList);
  return origin->kind == Node::Kind::kChoice ||
         (may_be_collected && !result.flatten);
}

// Whether `value` reads an output of a step in the scope that lies at `depth`.
bool ReadsOutputAt(const Expr& value, int depth) {
  return (value.kind == Expr::Kind::kOutput && value.scope_depth >= depth) ||
         std::ranges::any_of(value.parts, [&](const ExprPtr& part) {
           return ReadsOutputAt(*part, depth);
         });
}

}  // namespace

ChannelId Resolver::GroupOutput(ScopeId id, OutputId index, const Type& type) {
  std::pmr::vector<ChannelId>& made = output_channels_[{id, index}];
  for (const ChannelId channel : made) {
    if (plan_.channels[channel].type == type) return channel;
  }
  PlanStep& step = plan_.steps[id];
  Export output = {.key = "Output", .type = type};
  if (step.kind != Node::Kind::kChoice &&
      !step.node->results[index].name.empty()) {
    output.key = step.node->results[index].name;
    output.description = step.node->results[index].description;
  }
  output.key = step.NewExportKey(output.key);
  pending_exports_.push_back({id, step.exports.size(), index});
  step.exports.push_back(output);
  return made.emplace_back(
      Wrapped(id, plan_.AddOutputChannel(id, output.key, type)));
}

ChannelId Resolver::Wrapped(StepId step, ChannelId channel) {
  const std::optional<ScopeId> wrapper = plan_.steps[step].wrapper;
  if (!wrapper) return channel;
  const Channel& inner = plan_.channels[channel];
  plan_.steps[*wrapper].exports.push_back(
      {.key = inner.port, .type = inner.type, .channels = {channel}});
  return plan_.AddOutputChannel(*wrapper, inner.port, inner.type);
}

void Resolver::ExportPipelineOutput(OutputId index) {
  PlanStep& root = plan_.steps[kRootScope];
  const Returned& result = root.node->results[index];
  const Type& type = result.value->type;
  pending_exports_.push_back({kRootScope, root.exports.size(), index});
  root.exports.push_back(
      {.key = result.name,
       .type = Settle(type, type.kind == Type::Kind::kList
                                ? TypeOf<std::vector<Artifact>>()
                                : TypeOf<Artifact>()),
       .description = result.description});
}

void Resolver::FillExport(const PendingExport& pending) {
  PlanStep& step = plan_.steps[pending.step];
  const Type outer_type = step.exports[pending.export_index].type;
  if (step.kind == Node::Kind::kChoice) {
    for (const StepId branch : step.children) {
      const ChannelId channel =
          GroupOutput(ScopeId(branch), pending.result, outer_type);
      step.exports[pending.export_index].channels.push_back(channel);
    }
    return;
  }

  const Returned& result = step.node->results[pending.result];
  const Use use = {pending.step, pending.step, result.site};
  step.exports[pending.export_index].flattens =
      step.kind == Node::Kind::kLoop && result.flatten;
  const bool collects = step.kind == Node::Kind::kLoop && !result.flatten;
  const Type want = collects ? ItemType(outer_type) : outer_type;
  const Binding source = Require(result.value, want, use);
  if (!source.channel) return;

  const Channel& channel = plan_.channels[*source.channel];
  const bool is_from_child = source.fields.empty() &&
                             channel.kind == Channel::Kind::kOutput &&
                             plan_.steps[channel.step].parent == pending.step;
  if (step.kind == Node::Kind::kLoop && result.flatten && !is_from_child) {
    plan_
        .Error(use.site, plan_.Describe(pending.step) +
                             " returns a list that was collected outside it")
        .AddNote("use that list directly");
    return;
  }
  std::optional<ChannelId> exported = source.channel;
  if (!is_from_child ||
      (want.is_parameter() && !plan_.steps[channel.step].is_container() &&
       NeedsTask(*step.node, result, Origin(plan_.graph, *result.value)))) {
    exported = Forward(source, Settle(result.value->type, want), use);
  }
  if (!exported) return;
  step.exports[pending.export_index].channels.push_back(*exported);
}

std::optional<ChannelId> Resolver::Forward(const Binding& source,
                                           const Type& type, const Use& use) {
  if (!source.channel) return std::nullopt;
  const std::string name = Quoted(plan_.ChannelName(*source.channel));
  if (type.kind == Type::Kind::kJson) {
    plan_
        .Error(use.site, absl::StrCat(plan_.Describe(use.step), " passes on ",
                                      name, ", whose type is unknown"))
        .AddNote("say its type, with Field<T>() or As<T>()");
    return std::nullopt;
  }
  if (type.is_parameter()) {
    return AddAdapter(adapters_.FromValue(type), source, use.scope, use.site);
  }
  if (type.kind != Type::Kind::kArtifact) {
    plan_.Error(use.site,
                absl::StrCat(plan_.Describe(use.step), " cannot pass on ", name,
                             ": the IR lets a group give only the lists of "
                             "artifacts that it makes"));
    return std::nullopt;
  }
  return AddAdapter(plan_.ConnectorFor({ir::Connector::kPassArtifact, type}),
                    source, use.scope, use.site);
}

void Resolver::FillExports() {
  for (; !pending_exports_.empty(); pending_exports_.pop_front()) {
    FillExport(pending_exports_.front());
  }
}

void Resolver::ExportUnreadResults(ScopeId loop) {
  const Node& node = *plan_.steps[loop].node;
  for (const OutputId index : node.results.ids()) {
    const Returned& result = node.results[index];
    if (output_channels_.contains({loop, index}) ||
        !ReadsOutputAt(*result.value, node.depth)) {
      continue;
    }
    const Type& type = result.value->type;
    GroupOutput(loop, index,
                Settle(result.flatten ? type : ListType(type),
                       TypeOf<std::vector<Artifact>>()));
  }
}

void Resolver::Finish() {
  FillExports();
  // An outer loop comes first, since its results may read those of an inner.
  for (const StepId id : plan_.graph.nodes.ids()) {
    const PlanStep& step = plan_.steps[id];
    if (step.kind != Node::Kind::kLoop || !step.holds_trial) continue;
    ExportUnreadResults(ScopeId(id));
    FillExports();
  }
  SettleOpenOutputs();
}

}  // namespace penstock::internal

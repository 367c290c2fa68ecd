// A loop collects a value or a placeholder from every iteration, and a flag
// that tells which it is. Connectors after the loop then pick the values. An
// artifact is picked by its description, and restored from that.

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/trials/trials.h"

namespace penstock::internal {
namespace {

IdVector<ChannelId, bool> FindUsedChannels(const PipelinePlan& plan) {
  IdVector<ChannelId, bool> used(plan.channels.size());
  for (const PlanStep& step : plan.steps) {
    for (const auto& [key, binding] : step.inputs) {
      if (binding.channel) used[*binding.channel] = true;
    }
    for (const Export& output : step.exports) {
      for (const ChannelId id : output.channels) used[id] = true;
    }
  }
  return used;
}

class IterationDropper {
 public:
  IterationDropper(PipelinePlan& plan, ScopeId id, const Needs& needs)
      : plan_(plan), id_(id), loop_(plan.steps[id]), needs_(needs) {}

  // `results` are the outputs of the loop that are in use.
  void Run(const std::vector<ChannelId>& results) {
    if (loop_.node->at_least > 0) CheckCount();
    for (const ChannelId result : results) {
      Export& output = ExportOf(plan_, result);
      // A backend flattens only what it finds to be a loop inside a loop.
      const bool must_flatten =
          output.flattens && !output.type.is_artifact() &&
          OriginOf(plan_, output.channels[0]).kind != Node::Kind::kLoop;
      if (needs_.empty() && !must_flatten) continue;
      Redirect(plan_, result, [&](ChannelId all) { return Pick(all); });
    }
  }

 private:
  // Returns the list that tells for each iteration whether it is kept.
  ChannelId Kept() {
    if (!kept_) {
      const ChannelId flag =
          needs_.size() == 1 ? *needs_.begin() : AllOf(plan_, needs_, id_);
      kept_ = AddExport(plan_, id_, TypeOf<std::vector<bool>>(), {flag});
    }
    return *kept_;
  }

  // Adds a connector after the loop, and returns its output.
  ChannelId Follow(const ConnectorForm& form, ChannelId input) {
    const ChannelId output =
        Connect(plan_, form, {.channel = input}, loop_.scope(), loop_.site);
    if (check_) StepOf(output).dependencies.push_back({*check_, loop_.site});
    return output;
  }

  PlanStep& StepOf(ChannelId id) {
    return plan_.steps[plan_.channels[id].step];
  }

  void CheckCount() {
    const ChannelId count =
        Follow({ir::Connector::kAtLeast, TypeOf<int64_t>()}, Kept());
    StepOf(count).inputs["least"] = {.constant = loop_.node->at_least};
    StepOf(count).inputs["loop"] = {.constant = plan_.Describe(id_)};
    check_ = plan_.channels[count].step;
  }

  // Makes the loop collect one item from each iteration as `all`, even if that
  // is a list, and returns those items as a parameter.
  ChannelId CollectItems(ChannelId all) {
    Export& output = ExportOf(plan_, all);
    const Type descriptions = TypeOf<std::vector<Dict>>();
    ChannelId& item = output.channels[0];
    const Type type = plan_.channels[item].type;
    if (type.kind == Type::Kind::kArtifact) {
      return Follow({ir::Connector::kDescribe, descriptions}, all);
    }
    if (type.kind == Type::Kind::kArtifactList) {
      item = Connect(plan_, {ir::Connector::kDescribe, descriptions},
                     {.channel = item}, id_, loop_.site);
    } else if (type.kind == Type::Kind::kList &&
               !OriginOf(plan_, item).is_container()) {
      item = Connect(plan_, {ir::Connector::kPassValue, type},
                     {.channel = item}, id_, loop_.site);
    }
    if (output.flattens)
      output.type = plan_.channels[all].type = TypeOf<List>();
    return all;
  }

  // Returns the loop's output `all` without the iterations that are dropped.
  ChannelId Pick(ChannelId all) {
    const Type type = plan_.channels[all].type;
    const bool flattens = ExportOf(plan_, all).flattens;
    const Type picked = type.is_artifact() ? TypeOf<std::vector<Dict>>() : type;
    ChannelId list = CollectItems(all);
    if (!needs_.empty()) {
      list = Follow({ir::Connector::kKeep, flattens ? TypeOf<List>() : picked},
                    list);
      const ChannelId kept = Kept();
      StepOf(list).inputs["kept"] = {.channel = kept};
    }
    if (flattens) {
      list = Follow({.connector = ir::Connector::kFlatten,
                     .type = picked,
                     .has_descriptions = type.is_artifact()},
                    list);
    }
    if (!type.is_artifact()) return list;
    const ScopeId restore = AddHiddenGroup(plan_, "list", loop_.scope(),
                                           loop_.site, Node::Kind::kLoop);
    return AddExport(plan_, restore, type,
                     {RestoreEach(plan_, restore, list, ItemType(type))});
  }

  PipelinePlan& plan_;
  const ScopeId id_;
  PlanStep& loop_;
  const Needs& needs_;
  std::optional<ChannelId> kept_;
  // The step that fails if too few iterations are left.
  std::optional<StepId> check_;
};

}  // namespace

void DropIterations(PipelinePlan& plan,
                    const std::map<StepId, Needs>& iterations) {
  auto outputs = OutputChannels(plan);
  const auto used = FindUsedChannels(plan);
  // An inner loop comes first, since it decides how an outer one flattens.
  for (size_t index = plan.graph.nodes.size(); index-- > 0;) {
    const StepId id(index);
    const PlanStep& step = plan.steps[id];
    if (step.kind != Node::Kind::kLoop) continue;
    std::erase_if(outputs[id], [&](ChannelId output) { return !used[output]; });
    const auto found = iterations.find(id);
    const Needs needs = found == iterations.end() ? Needs() : found->second;
    IterationDropper(plan, ScopeId(id), needs).Run(outputs[id]);
  }
}

}  // namespace penstock::internal

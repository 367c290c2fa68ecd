// A cluster knows an artifact by its id in the metadata store, and loses or
// refuses it in these places:
//
//  - A group keeps only one artifact of a list, and no loop runs over one.
//  - Collecting fails on an artifact from an importer or from merged branches.
//  - No step can get one artifact under two names.
//
// So a list travels as a parameter that describes it, and a hidden loop beside
// its reader restores it. A single artifact is copied. A local run does
// neither, and hands on the artifacts themselves.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

class ArtifactCarrier {
 public:
  explicit ArtifactCarrier(PipelinePlan& plan)
      : plan_(plan), looked_up_(FindLookedUp(plan, /*through_loops=*/true)) {}

  void Run() {
    const size_t count = plan_.steps.size();
    const IdRange<StepId> ids = plan_.steps.ids();
    for (const StepId id : ids) FitExports(id);
    for (const StepId id : ids) FitInputs(id);
    if (plan_.steps.size() > count) Rewire(plan_);
  }

 private:
  bool IsList(ChannelId id) const {
    return plan_.channels[id].type.kind == Type::Kind::kArtifactList;
  }

  bool IsMerged(ChannelId id) {
    return OriginOf(plan_, id).kind == Node::Kind::kChoice;
  }

  // Returns the parameter that describes a list, beside the list's producer.
  // Branches describe their lists before those are merged.
  ChannelId Describe(ChannelId list, Site site) {
    if (const auto known = described_.find(list); known != described_.end()) {
      return known->second;
    }
    const Type type = TypeOf<std::vector<Dict>>();
    const StepId producer = plan_.channels[list].step;
    std::vector<ChannelId> inner;
    if (IsMerged(list)) inner = ExportOf(plan_, list).channels;
    for (ChannelId& channel : inner) channel = Describe(channel, site);
    const ChannelId result =
        inner.empty()
            ? Connect(plan_, {ir::Connector::kDescribe, type},
                      {.channel = list}, plan_.steps[producer].scope(), site)
            : AddExport(plan_, ScopeId(producer), type, std::move(inner));
    described_.emplace(list, result);
    return result;
  }

  // Makes `loop` run over the description of `list`, and returns the artifact
  // of each iteration.
  ChannelId LoopOver(ScopeId id, ChannelId list) {
    return RestoreEach(plan_, id, Describe(list, plan_.steps[id].site),
                       ItemType(plan_.channels[list].type));
  }

  // Returns new artifacts in `scope` that equal those of `id`. Readers share
  // them, unless one reader needs several: that tells them apart by `number`.
  ChannelId Copy(ChannelId id, ScopeId scope, int number, Site site) {
    std::optional<ChannelId>& copy = copies_[{id, scope, number}];
    if (copy) return *copy;
    const Type& type = plan_.channels[id].type;
    if (IsList(id)) {
      const ScopeId loop =
          AddHiddenGroup(plan_, "list", scope, site, Node::Kind::kLoop);
      copy = AddExport(plan_, loop, type, {LoopOver(loop, id)});
    } else {
      copy = Connect(plan_, {ir::Connector::kPassArtifact, type},
                     {.channel = id}, scope, site);
    }
    return *copy;
  }

  // Afterwards, no two exports of a group have the same artifact. So two
  // channels that one step can read never have the same one.
  void FitExports(StepId id) {
    PlanStep& group = plan_.steps[id];
    if (id == kRootScope || group.kind == Node::Kind::kChoice) return;
    std::map<ChannelId, int> uses;
    for (Export& output : group.exports) {
      if (!IsLookedUp(looked_up_, output)) continue;
      ChannelId& channel = output.channels[0];
      const Type type = plan_.channels[channel].type;
      bool cannot_collect = false;
      if (group.kind == Node::Kind::kLoop) {
        const PlanStep& origin = OriginOf(plan_, channel);
        cannot_collect =
            !origin.is_container() && origin.kind != Node::Kind::kLoop;
      }
      if (type.is_artifact()) {
        const int number = uses[channel]++;
        if (cannot_collect || number > 0) {
          channel = Copy(channel, ScopeId(id), number, group.site);
        }
      } else if (cannot_collect && type.kind != Type::Kind::kList) {
        // This is from a compiled pipeline, which may merge branches. The
        // resolver has seen to the lists, which a loop may have to flatten.
        channel = Connect(plan_, {ir::Connector::kPassValue, type},
                          {.channel = channel}, ScopeId(id), group.site);
      }
    }
  }

  void FitInputs(StepId id) {
    PlanStep& step = plan_.steps[id];
    std::map<ChannelId, int> uses;
    for (auto& [key, binding] : step.inputs) {
      if (!binding.channel) continue;
      const ChannelId source = *binding.channel;
      if (!plan_.channels[source].type.is_artifact()) continue;
      if (step.kind == Node::Kind::kLoop) {
        // The item's readers now read the step that restores it.
        const std::vector<ChannelId> own = step.own_channels;
        plan_.channels[own[0]] = plan_.channels[LoopOver(ScopeId(id), source)];
        if (own.size() > 1) {
          plan_.channels[own[1]] = plan_.channels[Connect(
              plan_, {ir::Connector::kPassValue, TypeOf<int64_t>()},
              {.channel = step.own_channels[0], .fields = {"index"}},
              ScopeId(id), step.site)];
        }
        return;
      }
      if (IsList(source) && !step.is_container()) {
        RuleOutCluster(
            plan_, step.site,
            absl::StrCat("a cluster passes only one artifact of the "
                         "list ",
                         Quoted(plan_.ChannelName(source)), " into ",
                         plan_.Describe(id), ", which is a compiled pipeline"))
            .AddNote("write it as a SubPipeline, or pass a list of URIs");
        continue;
      }
      const int number = uses[source]++;
      const bool is_lost = IsList(source) &&
                           (plan_.Home(plan_.channels[source]) != step.parent ||
                            IsMerged(source));
      if (is_lost || number > 0) {
        binding.channel = Copy(source, step.scope(), number, step.site);
      }
    }
  }

  PipelinePlan& plan_;
  const IdVector<ChannelId, bool> looked_up_;
  std::map<ChannelId, ChannelId> described_;
  std::map<std::tuple<ChannelId, ScopeId, int>, std::optional<ChannelId>>
      copies_;
};

}  // namespace

void CarryArtifacts(PipelinePlan& plan) {
  if (HasChannelOf(plan, Type::Kind::kArtifact) ||
      HasChannelOf(plan, Type::Kind::kArtifactList) ||
      HasStepOf(plan, Node::Kind::kLoop)) {
    ArtifactCarrier(plan).Run();
  }
}

}  // namespace penstock::internal

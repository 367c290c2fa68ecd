#include "penstock/compiler/passes/passes.h"

#include <span>

#include "absl/strings/str_cat.h"

namespace penstock::internal {

std::span<const NamedPass> Passes() {
  static constexpr NamedPass kPasses[] = {
      {"ReportRecordedMistakes", ReportRecordedMistakes},
      {"BuildScopes", BuildScopes},
      {"CheckInterface", CheckInterface},
      {"CheckArguments", CheckArguments},
      {"CheckSettings", CheckSettings},
      {"CheckKubernetes", CheckKubernetes},
      {"CheckTrials", CheckTrials},
      {"ResolveValues", ResolveValues},
      {"RouteChannels", RouteChannels},
      {"OrderSteps", OrderSteps},
      {"CheckForCluster", CheckForCluster},
      {"AllowFailures", AllowFailures, true},
      {"HookExitTasks", HookExitTasks, true},
      {"CarryArtifacts", CarryArtifacts, true},
      {"TellUris", TellUris, true},
      {"ProtectText", ProtectText, true},
      {"SeparateResults", SeparateResults, true},
      {"MergeBranches", MergeBranches, true},
      {"WrapLoops", WrapLoops, true},
      {"PassAbsentValues", PassAbsentValues, true},
      {"OpenBucket", OpenBucket, true},
      {"SharePodSettings", SharePodSettings, true},
  };
  return kPasses;
}

namespace {

void Run(PipelinePlan& plan, bool with_connectors,
         const PassObserver& after_pass) {
  // Recording stopped there, so the passes would get a graph with holes.
  if (plan.graph.too_deep) {
    plan.Error(
        *plan.graph.too_deep,
        absl::StrCat("scopes are nested more than ", kMaxScopeDepth, " deep"));
    return;
  }
  for (const NamedPass& pass : Passes()) {
    // After an error the plan has gaps.
    if (pass.adds_connectors &&
        (!with_connectors || plan.diagnostics.has_errors())) {
      return;
    }
    pass.run(plan);
    if (after_pass) after_pass(pass);
  }
}

}  // namespace

void RunPasses(PipelinePlan& plan, const PassObserver& after_pass) {
  // A component that is compiled alone is fitted where it is used.
  Run(plan, /*with_connectors=*/!plan.graph.is_component, after_pass);
}

void RunPassesWithoutConnectors(PipelinePlan& plan) {
  Run(plan, /*with_connectors=*/false, {});
}

}  // namespace penstock::internal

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
      {"ResolveValues", ResolveValues},
      {"RouteChannels", RouteChannels},
      {"OrderSteps", OrderSteps},
      {"FitToCluster", FitToCluster},
  };
  return kPasses;
}

void RunPasses(PipelinePlan& plan, const PassObserver& after_pass) {
  // Recording stopped there, so the passes would get a graph with holes.
  if (plan.graph.too_deep) {
    plan.Error(
        *plan.graph.too_deep,
        absl::StrCat("scopes are nested more than ", kMaxScopeDepth, " deep"));
    return;
  }
  for (const NamedPass& pass : Passes()) {
    pass.run(plan);
    if (after_pass) after_pass(pass);
  }
}

}  // namespace penstock::internal

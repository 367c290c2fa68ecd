#include "penstock/compiler/passes/passes.h"

#include "absl/strings/str_cat.h"

namespace penstock::internal {

void RunPasses(Plan& plan) {
  if (plan.graph.too_deep) {
    plan.Error(
        *plan.graph.too_deep,
        absl::StrCat("scopes are nested more than ", kMaxScopeDepth, " deep"));
    return;
  }
  for (const Mistake& mistake : plan.graph.mistakes) {
    Diagnostic& error = plan.Error(mistake.site, mistake.message);
    if (!mistake.choices.empty()) {
      error.AddNote(DidYouMean(mistake.name, mistake.choices));
    }
  }
  for (const auto pass : {BuildScopes, CheckInterface, CheckArguments,
                          CheckSettings, CheckKubernetes, ResolveValues,
                          RouteChannels, OrderSteps, FitToCluster}) {
    pass(plan);
  }
}

}  // namespace penstock::internal

#include "penstock/compiler/check_version.h"

#include <map>
#include <string_view>
#include <vector>

#include "penstock/compiler/ir/verify/features.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

using StepsByName = std::map<std::string_view, const PlanStep*>;

// Returns the innermost step on the way to `use`, or null if there is none.
const PlanStep* StepOf(const ir::FeatureUse& use, const StepsByName& steps) {
  const PlanStep* innermost = nullptr;
  for (const std::string_view key : use.tasks) {
    const auto step = steps.find(key);
    if (step == steps.end()) continue;
    innermost = step->second;
    // The tasks of an embedded pipeline are no steps, whatever their names are.
    if (innermost->kind == Node::Kind::kTask) break;
  }
  return innermost;
}

bool AsksFor(const Setting& setting, KfpFeature feature) {
  const auto sets = [&](const char* field) {
    return setting.kubernetes && setting.kubernetes->config.contains(field);
  };
  switch (feature) {
    case KfpFeature::kRetries:
    case KfpFeature::kRetryPolicy:
      return setting.kind == Setting::Kind::kRetry;
    case KfpFeature::kRunTimeResources:
      return setting.kind == Setting::Kind::kResource &&
             setting.value->kind != Expr::Kind::kConstant;
    case KfpFeature::kInitContainers:
      return sets("initContainers");
    case KfpFeature::kResourceClaims:
      return sets("podResourceClaims");
    default:
      return false;
  }
}

// Returns the place of a use by the pipeline itself, and not by a task.
Site SiteInPipeline(const ir::FeatureUse& use, const Graph& graph) {
  if (use.feature == KfpFeature::kWorkspace) {
    return graph.config_site.value_or(graph.site);
  }
  if (use.feature != KfpFeature::kLiterals) return graph.site;
  // The path ends with the name of the input, and then "literals".
  const std::string_view key = use.path[use.path.size() - 2];
  for (const PipelineInputSpec& input : graph.inputs) {
    if (input.port->key == key) return input.site;
  }
  return graph.site;
}

Site SiteOf(const ir::FeatureUse& use, const PipelinePlan& plan,
            const StepsByName& steps) {
  const PlanStep* step = StepOf(use, steps);
  if (step == nullptr) return SiteInPipeline(use, plan.graph);
  for (const Setting* setting : step->settings) {
    if (AsksFor(*setting, use.feature)) return setting->site;
  }
  return step->site;
}

}  // namespace

void CheckVersion(const PipelinePlan& plan, const ir::Document& document) {
  const std::vector<ir::FeatureUse> uses =
      ir::FindMissingFeatures(document, plan.kfp);
  if (uses.empty()) return;
  StepsByName steps;
  for (const StepId id : plan.steps.ids()) {
    if (id != kRootScope) steps.emplace(plan.steps[id].name, &plan.steps[id]);
  }
  for (const ir::FeatureUse& use : uses) {
    // An older server takes a key and ignores it, as CheckForCluster has said.
    const PlanStep* step = StepOf(use, steps);
    if (use.feature == KfpFeature::kCacheKey && step != nullptr &&
        step->is_container()) {
      continue;
    }
    plan.diagnostics.Add(ir::MissingFeature(
        use.feature, plan.kfp, plan.Locate(SiteOf(use, plan, steps))));
  }
}

}  // namespace penstock::internal

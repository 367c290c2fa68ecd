#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/kubernetes_forms.h"

namespace penstock::internal {
namespace {

void CheckRetry(const PipelinePlan& plan, const Setting& setting) {
  const RetryPolicy retry = RetryOf(setting);
  if (retry.count < 0) {
    plan.Error(setting.site, "the number of retries is negative");
  } else if (retry.backoff.initial.count() < 0 || retry.backoff.factor < 1 ||
             retry.backoff.limit.count() <= 0) {
    plan.Error(setting.site,
               "a backoff needs `initial` of 0 or more, `factor` of 1 or more "
               "and `limit` above 0");
  } else if (retry.backoff.limit.count() < 1000) {
    plan.Warning(setting.site,
                 "a cluster cuts a backoff limit under a second to 0, and then "
                 "never retries");
  } else if (retry.backoff.initial.count() % 1000 != 0) {
    plan.Note(setting.site, "a cluster cuts this backoff to whole seconds");
  }
}

// Checks a constant resource. Returns its cores or bytes, if it is a valid
// amount of CPU or memory.
std::optional<double> CheckResource(const PipelinePlan& plan,
                                    const Setting& setting) {
  const Json& value = setting.value->constant;
  if (setting.name == "accelerator_count") {
    if (value.number() < 0) {
      plan.Error(setting.site, "the number of accelerators is negative");
    }
  } else if (setting.name == "accelerator_type") {
    if (value.string().empty()) {
      plan.Error(setting.site, "the accelerator's type is empty");
    }
  } else if (setting.name.starts_with("cpu")) {
    if (auto cores = ParseCpu(value.string())) return cores;
    plan.Error(setting.site, DescribeConstant(value) +
                                 " is not a number of cores, such as '2' or "
                                 "'500m'");
  } else {
    if (auto bytes = ParseBytes(value.string())) return bytes;
    plan.Error(setting.site, DescribeConstant(value) +
                                 " is not an amount of memory, such as '512M' "
                                 "or '1.5Gi'");
  }
  return std::nullopt;
}

// Returns false if the setting cannot apply to the step at all.
bool CheckFit(const PipelinePlan& plan, StepId id, const Setting& setting) {
  const PlanStep& step = plan.steps[id];
  if (setting.kind < Setting::Kind::kCacheKey) return true;
  if (!step.is_container()) {
    const std::string problem =
        absl::StrCat("this setting is for a container, but ", plan.Describe(id),
                     " is a pipeline");
    const bool is_from_scope =
        &setting - step.node->settings.data() < step.node->scope_settings;
    (is_from_scope
         ? plan.Warning(setting.site, problem + " and goes without it")
         : plan.Error(setting.site, problem))
        .AddNote(plan.Locate(step.site), "it is added here");
    return false;
  }
  const std::map<std::string, bool>& passthroughs =
      step.component->implementation->container.passthroughs;
  const std::string needed =
      setting.kind == Setting::Kind::kEnv        ? "ENV"
      : setting.kind == Setting::Kind::kResource ? "RESOURCES"
      : setting.kubernetes ? setting.kubernetes->passthrough
                           : "";
  if (!needed.empty() && !passthroughs.empty() &&
      !passthroughs.contains(needed)) {
    plan.Error(setting.site,
               absl::StrCat("the component of ", plan.Describe(id),
                            " lists the settings that it takes, and ", needed,
                            " is not among them"));
  }
  return true;
}

void CheckStepSettings(const PipelinePlan& plan, StepId id) {
  std::map<std::string, double> amounts;
  for (const Setting* setting : plan.steps[id].settings) {
    if (!CheckFit(plan, id, *setting) || setting->kubernetes) continue;
    if (setting->kind == Setting::Kind::kEnv) {
      CheckForm(plan, Form::kVariable, "environment variable name",
                setting->name, setting->site);
    }
    const Json& constant = setting->value->constant;
    if (setting->value->kind != Expr::Kind::kConstant) continue;
    if (setting->kind != Setting::Kind::kEnv &&
        constant.kind() == Json::Kind::kString) {
      CheckUtf8(plan, "this setting", constant.string(), setting->site);
    }
    if (setting->kind == Setting::Kind::kRetry) {
      CheckRetry(plan, *setting);
    } else if (setting->kind == Setting::Kind::kResource) {
      if (auto amount = CheckResource(plan, *setting)) {
        amounts[setting->name] = *amount;
      }
    } else if (setting->kind == Setting::Kind::kEnv) {
      CheckConstant(plan, constant, setting->site);
    } else if (constant == Json("")) {
      plan.Error(setting->site, "this setting cannot be empty");
    }
  }
  for (const std::string resource : {"cpu", "memory"}) {
    const auto request = amounts.find(resource + "_request");
    const auto limit = amounts.find(resource + "_limit");
    if (request != amounts.end() && limit != amounts.end() &&
        request->second > limit->second) {
      plan.Error(plan.steps[id].site,
                 absl::StrCat(plan.Describe(id), " requests more ", resource,
                              " than its limit"));
    }
  }
}

void CheckImportedMetadata(const PipelinePlan& plan, const Node& importer) {
  for (const auto& [key, value] : importer.import_options->metadata) {
    if (value.kind() != Json::Kind::kNull) continue;
    plan.Warning(importer.site,
                 "a cluster fails on the null in the metadata " + Quoted(key))
        .AddNote("leave that key out")
        .rules_out_cluster = true;
  }
}

}  // namespace

void CheckSettings(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    const Node& node = plan.graph.nodes[id];
    if (!node.settings.empty()) CheckStepSettings(plan, id);
    if (node.import_options) CheckImportedMetadata(plan, node);
    if (node.import_options && node.import_options->download_to_workspace &&
        !plan.graph.config.workspace) {
      plan.Error(node.site, "download_to_workspace needs a workspace");
    }
    if (node.parallelism < 0) {
      plan.Error(node.site, "a loop's parallelism is negative");
    }
  }
}

}  // namespace penstock::internal

#include "penstock/compiler/lowering/fit_pipeline.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/lowering/component_table.h"
#include "penstock/compiler/lowering/wrappers.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

using IrPolicy = ml_pipelines::PipelineTaskSpec::RetryPolicy;

// Returns nothing if the policy says what to retry on, which takes
// Kubeflow 2.18.
std::optional<RetryPolicy> ReadPolicy(const IrPolicy& policy) {
  if (policy.max_retry_count() == 0 || policy.policy() != IrPolicy::Policy()) {
    return std::nullopt;
  }
  RetryPolicy retry = {.count = policy.max_retry_count()};
  retry.backoff.initial =
      std::chrono::seconds(policy.backoff_duration().seconds());
  if (policy.backoff_factor() >= 1) {
    retry.backoff.factor =
        static_cast<int>(std::min(policy.backoff_factor(), 1e6));
  }
  if (const auto limit = policy.backoff_max_duration().seconds(); limit > 0) {
    retry.backoff.limit = std::chrono::seconds(limit);
  }
  return retry;
}

bool CanRetryInPod(const Leaf& leaf) {
  const auto& command = leaf.executor.container().command();
  return !command.empty() &&
         (command[0].starts_with(ir::kProgramFolder) || IsShell(command[0]));
}

// A task with a key has asked for reuse, and keeps it.
void CacheOnlyLocally(ml_pipelines::PipelineTaskSpec& task) {
  if (!task.caching_options().enable_cache() ||
      !task.caching_options().cache_key().empty()) {
    return;
  }
  task.mutable_caching_options()->set_enable_cache(false);
  task.mutable_caching_options()->set_cache_key(ir::kLocalCacheKey);
}

class PipelineFitter {
 public:
  PipelineFitter(const PipelinePlan& plan, StepId step, ir::Document& pipeline)
      : plan_(plan), step_(step), pipeline_(pipeline) {}

  void Run() {
    // As on a cluster, a group that is used twice inherits its first policy.
    std::set<std::string> seen;
    std::vector<Group> open = {
        {pipeline_.spec.mutable_root(), RetryInPod(plan_, plan_.steps[step_])}};
    while (!open.empty()) {
      const Group group = open.back();
      open.pop_back();
      for (auto& [name, task] : SortedTasks(*group.component)) {
        std::optional<RetryPolicy> retry = group.retry;
        if (task->has_retry_policy())
          retry = Inherit(*task->mutable_retry_policy());
        const std::string& key = task->component_ref().name();
        auto& component = pipeline_.spec.mutable_components()->at(key);
        if (!component.has_dag()) {
          FitLeaf(name, *task, retry);
        } else if (seen.insert(key).second) {
          open.push_back({&component, retry});
        }
      }
    }
    for (auto& [name, component] : variants_) {
      (*pipeline_.spec.mutable_components())[name] = std::move(component);
    }
    RemoveUnusedLeaves();
  }

 private:
  struct Group {
    ml_pipelines::ComponentSpec* component;
    std::optional<RetryPolicy> retry;
  };

  static std::map<std::string, ml_pipelines::PipelineTaskSpec*> SortedTasks(
      ml_pipelines::ComponentSpec& group) {
    std::map<std::string, ml_pipelines::PipelineTaskSpec*> tasks;
    for (auto& [name, task] : *group.mutable_dag()->mutable_tasks()) {
      tasks[name] = &task;
    }
    return tasks;
  }

  // Returns the retries that the pods must make, for a task that has `policy`.
  std::optional<RetryPolicy> Inherit(IrPolicy& policy) const {
    if (!Supports(plan_.kfp, KfpFeature::kRetryPolicy))
      return ReadPolicy(policy);
    if (policy.policy() == IrPolicy::Policy()) {
      policy.set_policy(IrPolicy::POLICY_ALWAYS);
    }
    return std::nullopt;
  }

  // Other tasks may share the component, so the task gets a changed copy.
  void FitLeaf(const std::string& name, ml_pipelines::PipelineTaskSpec& task,
               const std::optional<RetryPolicy>& retry) {
    if (ir::IsHiddenTask(name)) return;
    const std::string original = task.component_ref().name();
    Leaf leaf = LeafOf(pipeline_, pipeline_.spec.components().at(original),
                       /*on_host=*/false);
    if (leaf.executor.has_importer()) {
      auto& importer =
          *(*pipeline_.deployment.mutable_executors())
               [pipeline_.spec.components().at(original).executor_label()]
                   .mutable_importer();
      // The Python SDK turns this off by default, which is nobody's word that
      // the object never changes.
      if (!importer.metadata().fields().contains(ir::kImporterNameKey)) {
        importer.set_reimport(true);
      }
      return;
    }
    if (plan_.steps[step_].caches_only_locally) CacheOnlyLocally(task);
    const std::string& image = leaf.executor.container().image();
    // A step for a volume claim has no pod, and no command that could fail.
    if (!retry || image == kCreatePvcImage || image == kDeletePvcImage) return;
    if (!CanRetryInPod(leaf)) {
      plan_
          .Warning(plan_.steps[step_].site,
                   absl::StrCat("Kubeflow before 2.18 does not retry ",
                                Quoted(name), " in ", plan_.Describe(step_),
                                " when its command fails"))
          .AddNote(
              "start the command with `sh -c`, or compile with --kfp 2.18");
      return;
    }
    RetryCommand(*retry, leaf);
    const std::string key =
        absl::StrCat(original, "-retry-", variants_.size() + 1);
    (*pipeline_.deployment.mutable_executors())[key] = leaf.executor;
    for (const auto& [platform, settings] : leaf.platforms) {
      (*(*pipeline_.platform.mutable_platforms())[platform]
            .mutable_deployment_spec()
            ->mutable_executors())[key] = settings;
    }
    leaf.component.set_executor_label(key);
    variants_[key] = leaf.component;
    task.mutable_component_ref()->set_name(key);
    replaced_.insert(original);
  }

  void RemoveUnusedLeaves() {
    const auto keep_used = [&](const ml_pipelines::ComponentSpec& group) {
      for (const auto& [name, task] : group.dag().tasks()) {
        replaced_.erase(task.component_ref().name());
      }
    };
    keep_used(pipeline_.spec.root());
    for (const auto& [name, group] : pipeline_.spec.components()) {
      keep_used(group);
    }
    for (const std::string& name : replaced_) {
      pipeline_.spec.mutable_components()->erase(name);
    }
  }

  const PipelinePlan& plan_;
  const StepId step_;
  ir::Document& pipeline_;
  // The changed copies, which join the pipeline at the end.
  std::map<std::string, ml_pipelines::ComponentSpec> variants_;
  std::set<std::string> replaced_;
};

}  // namespace

void NameImporter(const std::string& name,
                  ml_pipelines::PipelineDeploymentConfig::ImporterSpec& spec) {
  (*spec.mutable_metadata()->mutable_fields())[ir::kImporterNameKey]
      .set_string_value(name);
}

void FitPipeline(const PipelinePlan& plan, StepId step,
                 ir::Document& pipeline) {
  if (!plan.graph.is_component) PipelineFitter(plan, step, pipeline).Run();
}

}  // namespace penstock::internal

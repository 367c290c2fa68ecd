#include "penstock/compiler/ir/verify/features.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/internal/maps.h"

namespace penstock::ir {
namespace {

using ml_pipelines::ComponentSpec;
using ml_pipelines::PipelineTaskSpec;
using Keys = std::vector<std::string_view>;
using Container = ml_pipelines::PipelineDeploymentConfig::PipelineContainerSpec;

// Returns the value under `key`, or null if there is none.
template <typename T>
const T* Lookup(const google::protobuf::Map<std::string, T>& map,
                const std::string& key) {
  const auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}

// Whether a resource has only its newer field, which is text. Servers that do
// not know that field read the number beside it.
bool HasResourceOnlyAsText(const Container::ResourceSpec& spec) {
  const auto only_text = [](const std::string& text, double number) {
    return !text.empty() && text != "0" && number == 0;
  };
  return only_text(spec.resource_cpu_limit(), spec.cpu_limit()) ||
         only_text(spec.resource_cpu_request(), spec.cpu_request()) ||
         only_text(spec.resource_memory_limit(), spec.memory_limit()) ||
         only_text(spec.resource_memory_request(), spec.memory_request()) ||
         only_text(spec.accelerator().resource_count(),
                   static_cast<double>(spec.accelerator().count())) ||
         (!spec.accelerator().resource_type().empty() &&
          spec.accelerator().type().empty());
}

bool NamesTheJob(std::string_view constant) {
  return constant == "{{$.pipeline_job_name}}" ||
         constant == "{{$.pipeline_job_resource_name}}" ||
         constant == "{{$.pipeline_job_uuid}}";
}

// Walks the tasks depth first, with a stack of its own, since DAGs may nest
// without limit.
class FeatureFinder {
 public:
  FeatureFinder(const Document& document, std::optional<KfpVersion> version)
      : document_(document),
        version_(version),
        kubernetes_(
            Lookup(document.platform.platforms(), kKubernetesPlatform)) {}

  std::vector<FeatureUse> Find() && {
    if (kubernetes_ != nullptr &&
        kubernetes_->pipelineconfig().has_workspace()) {
      Use(KfpFeature::kWorkspace, {"platforms", kKubernetesPlatform},
          {"pipelineConfig", "workspace"});
    }
    VisitComponent(document_.spec.root(), {"root"});
    while (!pending_.empty()) {
      const PendingTask task = pending_.back();
      pending_.pop_back();
      tasks_.resize(task.depth);
      tasks_.push_back(task.name);
      VisitTask(*task.spec,
                Joined(paths_[task.owner], {"dag", "tasks", task.name}));
    }
    return std::move(uses_);
  }

 private:
  struct PendingTask {
    const PipelineTaskSpec* spec;
    std::string_view name;
    // The position in `paths_` of the component that holds it.
    size_t owner;
    size_t depth;
  };

  static Keys Joined(Keys path, std::initializer_list<std::string_view> rest) {
    path.insert(path.end(), rest);
    return path;
  }

  void Use(KfpFeature feature, const Keys& path,
           std::initializer_list<std::string_view> rest) {
    if (Supports(version_, feature)) return;
    uses_.push_back({feature, tasks_, Joined(path, rest)});
  }

  void VisitTask(const PipelineTaskSpec& task, const Keys& path) {
    if (task.retry_policy().max_retry_count() > 0) {
      Use(KfpFeature::kRetries, path, {"retryPolicy"});
    }
    if (task.retry_policy().policy() !=
        PipelineTaskSpec::RetryPolicy::POLICY_UNSPECIFIED) {
      Use(KfpFeature::kRetryPolicy, path, {"retryPolicy", "policy"});
    }
    if (task.caching_options().enable_cache() &&
        !task.caching_options().cache_key().empty()) {
      Use(KfpFeature::kCacheKey, path, {"cachingOptions", "cacheKey"});
    }
    for (const auto& [name, input] : task.inputs().parameters()) {
      if (input.has_task_final_status()) {
        Use(KfpFeature::kFinalStatus, path, {"inputs", "parameters", name});
      } else if (NamesTheJob(input.runtime_value().constant().string_value())) {
        Use(KfpFeature::kJobNames, path, {"inputs", "parameters", name});
      }
    }
    const std::string& name = task.component_ref().name();
    const ComponentSpec& component = document_.spec.components().at(name);
    const auto& outputs = component.dag().outputs();
    if (task.iterator_case() != PipelineTaskSpec::ITERATOR_NOT_SET &&
        (!outputs.parameters().empty() || !outputs.artifacts().empty())) {
      Use(KfpFeature::kFanIn, {"components", name}, {"dag", "outputs"});
    }
    if (seen_.insert(name).second) {
      VisitComponent(component, {"components", name});
    }
  }

  void VisitComponent(const ComponentSpec& component, const Keys& path) {
    for (const auto& [name, input] :
         component.input_definitions().parameters()) {
      if (input.literals().empty()) continue;
      Use(KfpFeature::kLiterals, path,
          {"inputDefinitions", "parameters", name, "literals"});
    }
    for (const auto& passthrough : component.task_config_passthroughs()) {
      if (passthrough.field() ==
          ml_pipelines::TaskConfigPassthroughType::KUBERNETES_RESOURCE_CLAIMS) {
        Use(KfpFeature::kResourceClaims, path, {"taskConfigPassthroughs"});
      }
    }
    const auto& outputs = component.dag().outputs();
    for (const auto& [name, output] : outputs.parameters()) {
      if (!output.has_value_from_oneof()) continue;
      Use(KfpFeature::kOneOf, path, {"dag", "outputs", "parameters", name});
    }
    for (const auto& [name, output] : outputs.artifacts()) {
      if (output.artifact_selectors_size() < 2) continue;
      Use(KfpFeature::kOneOf, path, {"dag", "outputs", "artifacts", name});
    }
    if (component.has_executor_label())
      VisitExecutor(component.executor_label());
    const auto tasks = internal::SortedEntries(component.dag().tasks());
    for (auto task = tasks.rbegin(); task != tasks.rend(); ++task) {
      pending_.push_back(
          {task->second, task->first, paths_.size(), tasks_.size()});
    }
    paths_.push_back(path);
  }

  void VisitExecutor(const std::string& label) {
    const Container& container =
        document_.deployment.executors().at(label).container();
    const Keys path = {"deploymentSpec", "executors", label, "container"};
    if (HasResourceOnlyAsText(container.resources())) {
      Use(KfpFeature::kRunTimeResources, path, {"resources"});
    }
    const auto is_if_present = [](const std::string& element) {
      return element.starts_with(R"({"IfPresent":)");
    };
    if (std::ranges::any_of(container.command(), is_if_present)) {
      Use(KfpFeature::kIfPresent, path, {"command"});
    }
    if (std::ranges::any_of(container.args(), is_if_present)) {
      Use(KfpFeature::kIfPresent, path, {"args"});
    }
    if (kubernetes_ == nullptr) return;
    const google::protobuf::Struct* settings =
        Lookup(kubernetes_->deployment_spec().executors(), label);
    if (settings == nullptr) return;
    for (const auto& [key, value] : settings->fields()) {
      if (value.list_value().values().empty()) continue;
      const Keys place = {"platforms", kKubernetesPlatform, "deploymentSpec",
                          "executors", label};
      if (key == "initContainers" || key == "init_containers") {
        Use(KfpFeature::kInitContainers, place, {"initContainers"});
      } else if (key == "podResourceClaims" || key == "pod_resource_claims") {
        Use(KfpFeature::kResourceClaims, place, {"podResourceClaims"});
      }
    }
  }

  const Document& document_;
  const std::optional<KfpVersion> version_;
  const ml_pipelines::SinglePlatformSpec* const kubernetes_;
  std::vector<PendingTask> pending_;
  // The path of each component that has been visited.
  std::vector<Keys> paths_;
  // The keys that lead to the task that is being visited.
  Keys tasks_;
  absl::flat_hash_set<std::string_view> seen_;
  std::vector<FeatureUse> uses_;
};

}  // namespace

std::vector<FeatureUse> FindMissingFeatures(const Document& document,
                                            std::optional<KfpVersion> version) {
  return FeatureFinder(document, version).Find();
}

Diagnostic MissingFeature(KfpFeature feature, std::optional<KfpVersion> version,
                          Location location) {
  std::string message =
      absl::StrCat(Describe(feature), " needs Kubeflow Pipelines ",
                   FirstVersionWith(feature).ToString());
  if (version) absl::StrAppend(&message, ", not ", version->ToString());
  return {.severity = version ? Severity::kError : Severity::kNote,
          .location = std::move(location),
          .message = std::move(message)};
}

void CheckVersion(const Document& document, std::optional<KfpVersion> version,
                  const SourceMap& source_map, Diagnostics& diagnostics) {
  for (const FeatureUse& use : FindMissingFeatures(document, version)) {
    diagnostics.Add(
        MissingFeature(use.feature, version, source_map.Find(use.path)));
  }
}

}  // namespace penstock::ir

#include "penstock/compiler/lowering/lower.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/lowering/check_placeholders.h"
#include "penstock/compiler/lowering/command.h"
#include "penstock/compiler/lowering/component_table.h"
#include "penstock/compiler/lowering/fit_checkpoints.h"
#include "penstock/compiler/lowering/fit_pipeline.h"
#include "penstock/compiler/lowering/ir_types.h"
#include "penstock/compiler/lowering/kubernetes_config.h"
#include "penstock/compiler/lowering/lower_leaves.h"
#include "penstock/compiler/lowering/wrappers.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/compiler/plan/selector.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/version.h"

namespace penstock::internal {
namespace {

using ml_pipelines::ComponentSpec;
using ml_pipelines::PipelineTaskSpec;

// When a component is compiled alone, this is the task that runs it.
constexpr StepId kFirstTask(1);

// A cluster passes all of a task's parameters in one process argument, which
// Linux limits to 128 KiB.
constexpr size_t kLargeInputsBytes = 100 << 10;
// The workflow that a cluster makes is one Kubernetes object, of at most 1.5
// MB.
constexpr size_t kLargeWorkflowBytes = 1'200'000;
constexpr size_t kWorkflowBytesPerTask = 1000;

void WriteDuration(std::chrono::milliseconds time,
                   google::protobuf::Duration& duration) {
  duration.set_seconds(time.count() / 1000);
  duration.set_nanos(static_cast<int>(time.count() % 1000) * 1'000'000);
}

PipelineTaskSpec::RetryPolicy::Policy PolicyFor(RetryOn on) {
  using Policy = PipelineTaskSpec::RetryPolicy;
  // The policies are in the order of RetryOn.
  constexpr Policy::Policy kPolicies[] = {
      Policy::POLICY_ALWAYS, Policy::POLICY_ON_FAILURE, Policy::POLICY_ON_ERROR,
      Policy::POLICY_ON_TRANSIENT_ERROR};
  return kPolicies[static_cast<int>(on)];
}

void WriteSettings(const PipelinePlan& plan, const PlanStep& step,
                   PipelineTaskSpec& task) {
  if (step.kind == Node::Kind::kImporter || step.is_container()) {
    auto& caching = *task.mutable_caching_options();
    caching.set_enable_cache(step.caching && !step.caches_only_locally);
    if (step.caches_only_locally) {
      caching.set_cache_key(ir::kLocalCacheKey);
    } else if (const Setting* key = step.FindSetting(Setting::Kind::kCacheKey);
               key != nullptr && step.caching) {
      caching.set_cache_key(key->value->constant.string());
    }
  }
  const Setting* name = step.FindSetting(Setting::Kind::kDisplayName);
  task.mutable_task_info()->set_name(name ? name->value->constant.string()
                                          : step.name);
  if (const Setting* setting = step.FindSetting(Setting::Kind::kRetry)) {
    const RetryPolicy retry = RetryOf(*setting);
    auto& policy = *task.mutable_retry_policy();
    policy.set_max_retry_count(retry.count);
    policy.set_backoff_factor(retry.backoff.factor);
    WriteDuration(retry.backoff.initial, *policy.mutable_backoff_duration());
    WriteDuration(retry.backoff.limit, *policy.mutable_backoff_max_duration());
    if (retry.backoff.on || Supports(plan.kfp, KfpFeature::kRetryPolicy)) {
      policy.set_policy(PolicyFor(retry.backoff.on.value_or(RetryOn::kAlways)));
    }
  }
  if (!step.condition.empty()) {
    task.mutable_trigger_policy()->set_condition(step.condition);
  }
  if (step.runs_after_failure) {
    task.mutable_trigger_policy()->set_strategy(
        PipelineTaskSpec::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED);
  }
}

// In JSON, "{{" occurs only inside strings, where Argo must not see it.
std::string RawItems(const Json& items) {
  return absl::StrReplaceAll(items.ToString(), {{"{{", R"(\u007b\u007b)"}});
}

void WriteConfig(const PipelineConfig& config, ir::Document& document) {
  document.spec.mutable_pipeline_info()->set_display_name(config.display_name);
  document.spec.mutable_pipeline_info()->set_description(config.description);
  document.spec.set_default_pipeline_root(config.pipeline_root);

  const auto seconds = [](auto time) { return static_cast<int>(time.count()); };
  ml_pipelines::PipelineConfig spec;
  spec.set_active_deadline_seconds(seconds(config.deadline));
  spec.set_resource_ttl_on_completion(seconds(config.ttl));
  // A stock cluster has defaults for each outcome, which win over `ttl` alone.
  const auto or_ttl = [&](auto time) {
    return seconds(time.count() != 0 ? time : config.ttl);
  };
  spec.set_resource_ttl_on_success(or_ttl(config.ttl_on_success));
  spec.set_resource_ttl_on_failure(or_ttl(config.ttl_on_failure));
  if (const std::optional<Workspace>& workspace = config.workspace) {
    spec.mutable_workspace()->set_size(workspace->size);
    // Without this message a cluster makes no volume.
    auto& patch = *spec.mutable_workspace()
                       ->mutable_kubernetes()
                       ->mutable_pvc_spec_patch()
                       ->mutable_fields();
    if (!workspace->access_modes.empty()) {
      WriteValue(workspace->access_modes, patch["accessModes"]);
    }
    if (workspace->storage_class) {
      WriteValue(*workspace->storage_class, patch["storageClassName"]);
    }
  }
  if (spec.ByteSizeLong() == 0) return;
  *(*document.platform.mutable_platforms())[ir::kKubernetesPlatform]
       .mutable_pipelineconfig() = std::move(spec);
}

class Lowering {
 public:
  Lowering(const PipelinePlan& plan, const std::string& program_image,
           ir::Document& document, ir::HostAccess& host_access)
      : plan_(plan),
        program_image_(program_image),
        document_(document),
        host_access_(host_access),
        table_(document, host_access) {}

  void Run() {
    const Graph& graph = plan_.graph;
    document_.spec.mutable_pipeline_info()->set_name(graph.name);
    document_.spec.set_schema_version(ir::kSchemaVersion);
    document_.spec.set_sdk_version(absl::StrCat("penstock-", kVersion));
    PipelineConfig config = graph.config;
    if (!config.workspace) config.workspace = WorkspaceForCheckpoints(plan_);
    WriteConfig(config, document_);
    // Python takes a file with an executor of this name for a lone component.
    if (!IsLoneContainer(kFirstTask)) table_.Reserve(graph.name);

    ComponentSpec& root = *document_.spec.mutable_root();
    for (const auto& [port, site] : graph.inputs) {
      const bool is_uri = port->type.is_artifact() && !graph.is_component;
      Port input = *port;
      // The choices of an enum say all that its type would.
      if (input.choices.empty()) {
        input.description = ir::WithTypeLine(input.description, input.type);
      }
      DeclareInput(input.key, is_uri ? TypeOf<std::string>() : input.type,
                   input, root);
    }
    for (dags_.emplace_back(kRootScope, ""); !dags_.empty();
         dags_.pop_front()) {
      const auto& [scope, name] = dags_.front();
      WriteDag(scope, name, name.empty() ? root : table_.At(name));
    }
    FitCheckpoints(plan_, document_);
    if (workflow_bytes_ > kLargeWorkflowBytes) {
      plan_
          .Warning(graph.site,
                   absl::StrCat("a cluster would make a workflow of about ",
                                workflow_bytes_ / 1000,
                                " kB of this pipeline, and takes about 1500"))
          .AddNote(
              "a ParallelFor holds its tasks once, however many its items");
    }
  }

 private:
  struct Lowered {
    std::string component;
    // A digest of the container's variables, secrets and the like. It is empty
    // if the container has none.
    std::string env_digest;
    // The inputs that the escapes in its command name.
    Dict escapes;
  };

  // Whether the step is written in the form that the Python SDK loads as one
  // container. That fails for a container with variables, so such a component
  // is written as a pipeline of one task.
  bool IsLoneContainer(StepId id) const {
    return plan_.graph.is_component && id == kFirstTask &&
           plan_.steps[id].is_container() &&
           plan_.steps[id].component->implementation->container.env.empty();
  }

  void WriteDag(ScopeId id, const std::string& name, ComponentSpec& component) {
    const PlanStep& group = plan_.steps[id];
    for (const auto* channels : {&group.passed, &group.own_channels}) {
      for (const ChannelId passed : *channels) {
        const Channel& channel = plan_.channels[passed];
        // A cluster lets null into a group only if that does not declare it.
        if (channel.may_be_absent && channel.kind == Channel::Kind::kOutput) {
          continue;
        }
        // Nothing reads the item of a loop that only wraps another, and
        // kfp.local gives it none.
        if (group.is_hidden() && group.constant_source != Json() &&
            passed == group.own_channels[0]) {
          continue;
        }
        DeclareInput(channel.key, channel.type,
                     {.optional = channel.may_be_absent}, component);
      }
    }
    ml_pipelines::DagSpec& dag = *component.mutable_dag();
    // All entries are added before any is filled. They then lie side by side,
    // and a large map is grown, walked and sorted from the processor's cache.
    std::vector<std::pair<StepId, PipelineTaskSpec*>> tasks;
    tasks.reserve(group.children.size());
    for (const StepId child : group.children) {
      tasks.emplace_back(child,
                         &(*dag.mutable_tasks())[plan_.steps[child].name]);
    }
    for (const auto& [child, task] : tasks) {
      const PlanStep& step = plan_.steps[child];
      WriteTask(child, *task);
      if (step.asks_for_reuse() &&
          !step.FindSetting(Setting::Kind::kCacheKey)) {
        host_access_.reuse.insert(ir::TaskKey(name, step.name));
      }
    }
    for (const Export& output : group.exports) {
      DeclareOutput(output.key, output.type, output.description, component);
      WriteExport(output, *dag.mutable_outputs());
    }
    if (!plan_.graph.is_component) EscapeInterface(component);
  }

  void WriteExport(const Export& output,
                   ml_pipelines::DagOutputsSpec& outputs) {
    for (const ChannelId id : output.channels) {
      const Channel& channel = plan_.channels[id];
      const std::string& producer = plan_.steps[channel.step].name;
      if (output.type.is_artifact()) {
        auto& selector = *(*outputs.mutable_artifacts())[output.key]
                              .add_artifact_selectors();
        selector.set_producer_subtask(producer);
        selector.set_output_artifact_key(channel.port);
        continue;
      }
      auto& parameter = (*outputs.mutable_parameters())[output.key];
      auto& selector = output.channels.size() == 1
                           ? *parameter.mutable_value_from_parameter()
                           : *parameter.mutable_value_from_oneof()
                                  ->add_parameter_selectors();
      selector.set_producer_subtask(producer);
      selector.set_output_parameter_key(channel.port);
    }
  }

  void WriteTask(StepId id, PipelineTaskSpec& task) {
    const PlanStep& step = plan_.steps[id];
    WriteSettings(plan_, step, task);
    for (const auto& [key, binding] : step.inputs) {
      if (!binding.is_for_setting) WriteInput(step, key, binding, task);
    }
    for (const ChannelId channel : step.passed) {
      WriteInput(step, plan_.channels[channel].key, {.channel = channel}, task);
    }
    for (const Dependency& dependency : step.dependencies) {
      task.add_dependent_tasks(plan_.steps[dependency.step].name);
    }
    std::sort(task.mutable_dependent_tasks()->begin(),
              task.mutable_dependent_tasks()->end());
    if (step.kind == Node::Kind::kLoop) WriteIterator(step, task);
    if (step.kind == Node::Kind::kImporter && step.source_input.empty()) {
      WriteInput(step, "uri", {.constant = step.constant_source}, task);
    }
    task.mutable_component_ref()->set_name(ComponentFor(id, task));

    const size_t bytes = task.ByteSizeLong();
    workflow_bytes_ += 2 * bytes + kWorkflowBytesPerTask;
    if (bytes > kLargeInputsBytes && step.kind == Node::Kind::kTask) {
      plan_
          .Warning(
              step.site,
              absl::StrCat("the arguments of ", plan_.Describe(id), " take ",
                           bytes >> 10, " KiB, and a task can get 128"))
          .AddNote("pass large data as a file");
    }
  }

  void WriteInput(const PlanStep& step, const std::string& key,
                  const Binding& binding, PipelineTaskSpec& task) {
    ml_pipelines::TaskInputsSpec& inputs = *task.mutable_inputs();
    if (!binding.channel) {
      auto& input = (*inputs.mutable_parameters())[key];
      if (binding.is_status) {
        input.mutable_task_final_status()->set_producer_task(
            plan_.steps[step.dependencies[0].step].name);
      } else {
        WriteValue(binding.constant,
                   *input.mutable_runtime_value()->mutable_constant());
      }
      return;
    }

    const Channel& channel = plan_.channels[*binding.channel];
    const auto [producer, name] = plan_.RefTo(*binding.channel, step.scope());
    const bool is_sibling = !producer.empty();
    if (channel.type.is_artifact()) {
      auto& input = (*inputs.mutable_artifacts())[key];
      if (is_sibling) {
        input.mutable_task_output_artifact()->set_producer_task(producer);
        input.mutable_task_output_artifact()->set_output_artifact_key(name);
      } else {
        input.set_component_input_artifact(name);
      }
      return;
    }
    auto& input = (*inputs.mutable_parameters())[key];
    if (is_sibling) {
      input.mutable_task_output_parameter()->set_producer_task(producer);
      input.mutable_task_output_parameter()->set_output_parameter_key(name);
    } else {
      input.set_component_input_parameter(name);
    }
    if (binding.fields.empty()) return;
    input.set_parameter_expression_selector(SelectorOf(binding));
  }

  void WriteIterator(const PlanStep& loop, PipelineTaskSpec& task) {
    auto& iterator = *task.mutable_parameter_iterator();
    iterator.set_item_input(plan_.channels[loop.own_channels[0]].key);
    if (loop.source_input.empty()) {
      iterator.mutable_items()->set_raw(RawItems(loop.constant_source));
    } else {
      iterator.mutable_items()->set_input_parameter(loop.source_input);
    }
    if (loop.node != nullptr && loop.node->parallelism > 0) {
      task.mutable_iterator_policy()->set_parallelism_limit(
          loop.node->parallelism);
    }
  }

  std::string ComponentFor(StepId id, PipelineTaskSpec& task) {
    const PlanStep& step = plan_.steps[id];
    if (step.kind == Node::Kind::kImporter) {
      return table_.AddLeaf(step.name, LowerImporter(plan_, id));
    }
    if (step.is_group()) {
      std::string name = table_.AddDag(step.name);
      dags_.emplace_back(ScopeId(id), name);
      return name;
    }
    Lowered& lowered = lowered_[{step.component.get(), VariantOf(id)}];
    if (lowered.component.empty()) {
      lowered = step.is_container() ? AddContainer(id) : AddPipeline(id);
    }
    if (step.is_container()) {
      CheckDefaultPlaceholders(plan_, id, table_.At(lowered.component));
    }
    // A cluster's cache key covers the inputs and not the environment, so a
    // digest of the environment becomes an input.
    if (task.caching_options().enable_cache() && !lowered.env_digest.empty()) {
      WriteInput(step, "penstock-env-digest", {.constant = lowered.env_digest},
                 task);
    }
    for (const auto& [key, constant] : lowered.escapes) {
      WriteInput(step, key, {.constant = constant}, task);
    }
    // A server that does not know the key still runs the task if it changes.
    if (const std::string& key = task.caching_options().cache_key();
        task.caching_options().enable_cache() && !key.empty()) {
      WriteInput(step, "penstock-cache-key", {.constant = ShortDigest(key)},
                 task);
    }
    return lowered.component;
  }

  // Returns a text for all that a task's arguments and settings change in its
  // component. Tasks with the same component and text share one in the IR.
  std::string VariantOf(StepId id) const {
    const PlanStep& step = plan_.steps[id];
    std::string variant;
    if (step.retry != nullptr) variant = step.retry->value->constant.ToString();
    if (!step.is_container()) {
      return absl::StrCat(variant, " ", step.caching, step.caches_only_locally);
    }
    variant += CommandSignature(plan_, id);
    for (const std::string& key : step.uri_outputs) variant += " uri " + key;
    if (step.inputs.contains(ir::kBucketInput)) variant += " bucket";
    for (const Setting* setting : step.settings) {
      if (setting->kind <= Setting::Kind::kCacheKey || setting->kubernetes) {
        continue;
      }
      variant += Json(List{static_cast<int>(setting->kind), setting->name,
                           setting->value->constant})
                     .ToString();
    }
    for (const auto& [key, binding] : step.inputs) {
      if (key.starts_with(kSettingInputPrefix) && !binding.is_for_setting)
        variant += key;
    }
    return variant + Json(KubernetesConfig(plan_, step)).ToString();
  }

  Lowered AddContainer(StepId id) {
    const PlanStep& step = plan_.steps[id];
    AddProgram(step);
    Leaf leaf = LowerContainer(plan_, id, program_image_);
    Dict escapes = plan_.graph.is_component ? Dict() : FitCommand(step, leaf);
    workflow_bytes_ +=
        2 * (leaf.component.ByteSizeLong() + leaf.executor.ByteSizeLong());
    Dict env;
    for (const auto& variable : leaf.executor.container().env()) {
      env[variable.name()] = variable.value();
    }
    if (List settings = ResultChangingSettings(step); !settings.empty()) {
      env[""] = std::move(settings);  // No variable has this name.
    }
    const std::string text = Json(env).ToString();
    return {.component = table_.AddLeaf(
                IsLoneContainer(id) ? plan_.graph.name : step.name,
                std::move(leaf)),
            .env_digest = env.empty() || plan_.graph.is_component
                              ? ""
                              : absl::StrCat(absl::Hex(Checksum(text))),
            .escapes = std::move(escapes)};
  }

  // Adds the wrappers that a cluster needs. Returns what EscapeCommand does.
  Dict FitCommand(const PlanStep& step, Leaf& leaf) const {
    const Container& container = step.component->implementation->container;
    const bool is_program = !container.program_name.empty();
    // CheckForCluster has said that a task which may fail needs a shell.
    const bool has_shell =
        !is_program && (HasShell(plan_, step) ||
                        (step.may_fail && !container.command.empty()));
    EscapeInterface(leaf.component);
    Dict escapes = EscapeCommand(leaf);
    if (step.inputs.contains(ir::kBucketInput) && has_shell &&
        !step.is_hidden() && ReadsExecutorInput(container)) {
      HideBucket(leaf);
    }
    if (step.may_fail && has_shell) {
      CheckOutputs(ReadsExecutorInput(container), leaf);
    }
    if (IsPythonComponent(container)) {
      WriteChosenUris(step.uri_outputs, leaf);
    } else {
      WriteUris(step.uri_outputs, leaf);
    }
    if (const std::optional<RetryPolicy> retry = RetryInPod(plan_, step);
        retry && (is_program || has_shell)) {
      RetryCommand(*retry, leaf);
    }
    if (step.may_fail && (is_program || has_shell)) CatchFailure(leaf);
    return escapes;
  }

  void AddProgram(const PlanStep& step) {
    const Container& container = step.component->implementation->container;
    if (container.program_path.empty()) return;
    const auto [program, is_new] = host_access_.programs.emplace(
        container.program_name, container.program_path);
    if (is_new || program->second == container.program_path) return;
    plan_
        .Error(step.site,
               absl::StrCat("two C++ components have the name ",
                            Quoted(container.program_name), ": ",
                            program->second, " and ", container.program_path))
        .AddNote("rename one of the two penstock_component rules");
  }

  Lowered AddPipeline(StepId id) {
    const PlanStep& step = plan_.steps[id];
    const Implementation& implementation = *step.component->implementation;
    std::optional<ir::Document> pipeline = ir::ParseDocument(
        implementation.ir, step.component->name, plan_.diagnostics);
    if (!pipeline) return {};
    for (const auto& [name, platform] : pipeline->platform.platforms()) {
      if (platform.pipelineconfig().has_workspace() &&
          !plan_.graph.config.workspace &&
          !HasAddedWorkspace(step,
                             platform.pipelineconfig().workspace().size())) {
        plan_.Error(step.site, plan_.Describe(id) + " needs a workspace")
            .AddNote(absl::StrCat(
                "give this pipeline one, with Configure; it had one of size ",
                Quoted(platform.pipelineconfig().workspace().size())));
      }
    }
    workflow_bytes_ += implementation.ir.size();
    FitPipeline(plan_, id, *pipeline);
    return {.component = table_.AddPipeline(
                step.name, *pipeline, implementation.on_host, step.caching)};
  }

  const PipelinePlan& plan_;
  const std::string& program_image_;
  ir::Document& document_;
  ir::HostAccess& host_access_;
  ComponentTable table_;
  // Groups whose components are still to be filled, with the names of those.
  // The root has no name.
  std::deque<std::pair<ScopeId, std::string>> dags_;
  std::map<std::pair<const Component*, std::string>, Lowered> lowered_;
  size_t workflow_bytes_ = 0;
};

}  // namespace

void Lower(const PipelinePlan& plan, const std::string& program_image,
           ir::Document& document, ir::HostAccess& host_access) {
  Lowering(plan, program_image, document, host_access).Run();
}

}  // namespace penstock::internal

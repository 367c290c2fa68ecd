#include "penstock/runtime/runner/workflow/workflow.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/workflow/cluster_parts.h"
#include "penstock/runtime/runner/workflow/titles.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

namespace pb = ml_pipelines;
using Kind = ir::Placeholder::Kind;
using Sources = std::vector<std::pair<std::string, InputOrigin>>;

std::string Title(const pb::ArtifactTypeSchema& type) {
  return type.schema_title().empty() ? "system.Artifact" : type.schema_title();
}

absl::Duration ToDuration(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) +
         absl::Nanoseconds(duration.nanos());
}

RetryPolicy ReadRetry(const pb::PipelineTaskSpec::RetryPolicy& spec) {
  RetryPolicy retry{.max_retries = spec.max_retry_count(),
                    .backoff = ToDuration(spec.backoff_duration())};
  // These two policies wait for a pod to be lost or a cluster to falter. All
  // that goes wrong in a local attempt would be an exit status on a cluster.
  using Spec = pb::PipelineTaskSpec::RetryPolicy;
  if (spec.policy() == Spec::POLICY_ON_ERROR ||
      spec.policy() == Spec::POLICY_ON_TRANSIENT_ERROR) {
    retry.max_retries = 0;
  }
  if (spec.backoff_factor() > 0) retry.factor = spec.backoff_factor();
  const absl::Duration window = ToDuration(spec.backoff_max_duration());
  if (window > absl::ZeroDuration()) retry.window = window;
  return retry;
}

void ReadInterface(const pb::ComponentSpec& spec, Component& component) {
  for (const auto& [name, port] : spec.input_definitions().parameters()) {
    Input& input = component.input_parameters[name];
    input.type = static_cast<Type>(ir::TypeOf(port));
    input.optional = port.is_optional();
    Json value = ir::ToJson(port.default_value());
    // There are no pod settings to describe.
    if (input.type == Type::kTaskConfig) value = Json::object();
    if (!value.is_null()) {
      input.default_value = Share({.parameter = std::move(value)});
    }
    for (const auto& literal : port.literals()) {
      input.literals.push_back(ir::ToJson(literal));
    }
  }
  for (const auto& [name, port] : spec.input_definitions().artifacts()) {
    component.input_artifacts[name] = {
        .artifact_type = Title(port.artifact_type()),
        .is_list = port.is_artifact_list(),
        .optional = port.is_optional()};
  }
  for (const auto& [name, port] : spec.output_definitions().parameters()) {
    component.output_parameters[name].type =
        static_cast<Type>(ir::TypeOf(port));
  }
  for (const auto& [name, port] : spec.output_definitions().artifacts()) {
    Output& output = component.output_artifacts[name];
    output.artifact_type = Title(port.artifact_type());
    output.is_list = port.is_artifact_list();
    output.metadata = ir::ToJson(port.metadata());
  }
}

void NameOutputFiles(Component& component) {
  std::set<std::string> taken = {kExecutorOutputFile};
  for (auto* outputs :
       {&component.output_artifacts, &component.output_parameters}) {
    for (auto& [name, output] : *outputs) {
      output.file = SafeFileName(name);
      if (!taken.insert(output.file).second) {
        // A safe name has no '~', so this one is free.
        absl::StrAppend(&output.file, "~", taken.size());
        taken.insert(output.file);
      }
    }
  }
}

bool SeesOutputFile(const ir::Placeholder& part) {
  return part.kind == Kind::kExecutorInput ||
         part.kind == Kind::kExecutorOutputFile ||
         std::ranges::any_of(part.items, SeesOutputFile) ||
         std::ranges::any_of(part.else_items, SeesOutputFile);
}

// The IR has each amount as text, and in an older field as a number of `unit`.
absl::StatusOr<std::optional<ir::Placeholder>> ReadAmount(std::string text,
                                                          double old,
                                                          double unit) {
  if (text.empty() && old > 0) text = absl::StrFormat("%.3f", old * unit);
  if (text.empty()) return std::nullopt;
  return ir::ParseElement(text);
}

absl::StatusOr<Container> ReadContainer(
    const std::string& label,
    const pb::PipelineDeploymentConfig::PipelineContainerSpec& spec) {
  Container container{.executor_label = label};
  PENSTOCK_ASSIGN_OR_RETURN(container.image, ir::ParseElement(spec.image()));
  for (const std::string& element : LocalCommand(spec)) {
    PENSTOCK_ASSIGN_OR_RETURN(container.command.emplace_back(),
                              ir::ParseElement(element));
  }
  for (const auto& variable : spec.env()) {
    container.environment[variable.name()] = variable.value();
  }
  container.replaces_entrypoint = !spec.command().empty();
  const auto& resources = spec.resources();
  PENSTOCK_ASSIGN_OR_RETURN(
      container.cpu_limit,
      ReadAmount(resources.resource_cpu_limit(), resources.cpu_limit(), 1));
  PENSTOCK_ASSIGN_OR_RETURN(container.memory_limit,
                            ReadAmount(resources.resource_memory_limit(),
                                       resources.memory_limit(), 1e9));
  PENSTOCK_ASSIGN_OR_RETURN(
      container.cpu_request,
      ReadAmount(resources.resource_cpu_request(), resources.cpu_request(), 1));
  PENSTOCK_ASSIGN_OR_RETURN(container.memory_request,
                            ReadAmount(resources.resource_memory_request(),
                                       resources.memory_request(), 1e9));
  const auto& accelerator = resources.accelerator();
  PENSTOCK_ASSIGN_OR_RETURN(
      container.accelerator_count,
      ReadAmount(accelerator.resource_count(),
                 static_cast<double>(accelerator.count()), 1));
  if (const std::string& type = accelerator.resource_type().empty()
                                    ? accelerator.type()
                                    : accelerator.resource_type();
      !type.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(container.accelerator_type,
                              ir::ParseElement(type));
  }
  if (spec.image() == "argostub/createpvc") {
    container.volume_step = VolumeStep::kCreate;
  } else if (spec.image() == "argostub/deletepvc") {
    container.volume_step = VolumeStep::kDelete;
  }
  container.sees_output_file =
      std::ranges::any_of(container.command, SeesOutputFile);
  return container;
}

// The names of the settings that are set.
std::set<std::string> Named(
    std::initializer_list<std::pair<const char*, bool>> settings) {
  std::set<std::string> names;
  for (const auto& [name, is_set] : settings) {
    if (is_set) names.insert(name);
  }
  return names;
}

std::set<std::string> IgnoredSettings(
    const pb::PipelineDeploymentConfig::ExecutorSpec& executor) {
  const auto& importer = executor.importer();
  return Named({
      {"lifecycle", executor.container().has_lifecycle()},
      {"downloadToWorkspace", importer.download_to_workspace()},
      {"an importer's properties map",
       !importer.properties().empty() || !importer.custom_properties().empty()},
  });
}

std::set<std::string> IgnoredSettings(const pb::PipelineConfig& config) {
  return Named({
      {"the pipeline's activeDeadlineSeconds",
       config.active_deadline_seconds() > 0},
      {"resourceTtlOnCompletion", config.resource_ttl_on_completion() > 0},
      {"resourceTtlOnSuccess", config.resource_ttl_on_success() > 0},
      {"resourceTtlOnFailure", config.resource_ttl_on_failure() > 0},
      {"the workspace's size", !config.workspace().size().empty()},
      {"the workspace's pvcSpecPatch",
       config.workspace().kubernetes().has_pvc_spec_patch()},
  });
}

// Of all that a platform can set for an executor, only the timeout and the
// needs count here.
absl::Status ReadPlatform(const std::string& platform, const Json& settings,
                          Component& component) {
  for (const auto& [key, value] : settings.items()) {
    if (platform == ir::kKubernetesPlatform && component.container &&
        IsNeedSetting(key)) {
      PENSTOCK_RETURN_IF_ERROR(
          ReadNeeds(key, value, component.container->needs));
      continue;
    }
    if (platform != ir::kKubernetesPlatform || !component.container ||
        (key != "activeDeadlineSeconds" && key != "active_deadline_seconds")) {
      component.ignored_settings.insert(absl::StrCat(platform, ".", key));
      continue;
    }
    // Protobuf's JSON has a 64-bit integer as a number or as a string.
    int64_t seconds = 0;
    if (!absl::SimpleAtoi(ir::ParameterText(value), &seconds)) {
      return Invalid(key, " must be an integer, not ",
                     ir::ParameterText(value));
    }
    if (seconds > 0) component.container->timeout = absl::Seconds(seconds);
  }
  return absl::OkStatus();
}

Importer ReadImporter(const pb::PipelineDeploymentConfig::ImporterSpec& spec) {
  const pb::ValueOrRuntimeParameter& uri = spec.artifact_uri();
  Json metadata = ir::ToJson(spec.metadata());
  metadata.erase(ir::kImporterNameKey);
  return {.uri = uri.has_runtime_parameter()
                     ? absl::StrCat("{{$.inputs.parameters['",
                                    uri.runtime_parameter(), "']}}")
                     : ir::ParameterText(ir::ToJson(uri)),
          .type = Title(spec.type_schema()),
          .metadata = std::move(metadata)};
}

void FindPlaceholders(const Json& constant, InputOrigin& source) {
  if (constant.is_string()) {
    for (const ir::Placeholder& part :
         ir::ParseText(constant.get_ref<const std::string&>())) {
      source.is_template |= part.kind != Kind::kText;
      if (part.kind == Kind::kInputParameter) source.embedded.insert(part.name);
    }
  } else if (constant.is_structured()) {
    for (auto item = constant.begin(); item != constant.end(); ++item) {
      if (constant.is_object()) FindPlaceholders(item.key(), source);
      FindPlaceholders(*item, source);
    }
  }
}

// Puts each template after the inputs that it embeds. A placeholder that names
// no other input of the task is only text.
absl::StatusOr<Sources> InEvaluationOrder(
    std::map<std::string, InputOrigin> sources) {
  std::map<std::string, std::vector<std::string>> readers;
  std::map<std::string, size_t> waiting;
  std::vector<std::string> order;
  for (auto& [name, source] : sources) {
    source.embedded.erase(name);
    std::erase_if(source.embedded,
                  [&](const auto& other) { return !sources.contains(other); });
    for (const std::string& other : source.embedded) {
      readers[other].push_back(name);
    }
    waiting[name] = source.embedded.size();
    if (source.embedded.empty()) order.push_back(name);
  }
  Sources result;
  for (size_t i = 0; i < order.size(); ++i) {
    result.emplace_back(order[i], std::move(sources[order[i]]));
    for (const std::string& reader : readers[order[i]]) {
      if (--waiting[reader] == 0) order.push_back(reader);
    }
  }
  if (result.size() < sources.size()) {
    return Invalid("its constants embed each other");
  }
  return result;
}

absl::StatusOr<Iterator> ReadIterator(const pb::PipelineTaskSpec& spec) {
  Iterator iterator;
  iterator.parallelism =
      std::max(0, spec.iterator_policy().parallelism_limit());
  if (spec.has_artifact_iterator()) {
    iterator.over_artifacts = true;
    iterator.items_input = spec.artifact_iterator().items().input_artifact();
    iterator.item_input = spec.artifact_iterator().item_input();
    return iterator;
  }
  const auto& items = spec.parameter_iterator().items();
  iterator.items_input = items.input_parameter();
  iterator.item_input = spec.parameter_iterator().item_input();
  if (items.has_raw()) {
    absl::StatusOr<Json> list = ParseParameter(items.raw(), Type::kList);
    if (!list.ok()) return Invalid("its items ", list.status().message());
    iterator.items = Share({.parameter = *std::move(list)});
  }
  return iterator;
}

// The index of a task that the verifier has seen to exist.
size_t IndexOf(const Component& dag, const std::string& task) {
  return std::ranges::lower_bound(dag.tasks, task, {}, &Task::name) -
         dag.tasks.begin();
}

absl::StatusOr<InputOrigin> ReadOrigin(
    const pb::TaskInputsSpec::InputParameterSpec& spec, const Component& dag) {
  InputOrigin source;
  if (spec.has_task_output_parameter()) {
    source.kind = InputOrigin::Kind::kTaskOutput;
    source.from = {IndexOf(dag, spec.task_output_parameter().producer_task()),
                   spec.task_output_parameter().output_parameter_key()};
  } else if (spec.has_task_final_status()) {
    source.kind = InputOrigin::Kind::kFinalStatus;
    source.from.task = IndexOf(dag, spec.task_final_status().producer_task());
  } else if (spec.has_component_input_parameter()) {
    source.kind = InputOrigin::Kind::kDagInput;
    source.from.name = spec.component_input_parameter();
  } else {
    source.constant = Share({.parameter = ir::ToJson(spec.runtime_value())});
    FindPlaceholders(source.constant->parameter, source);
  }
  if (!spec.parameter_expression_selector().empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(
        source.selector,
        ir::Expression::Parse(spec.parameter_expression_selector()));
    source.selects_index =
        spec.parameter_expression_selector().ends_with(R"(["index"])");
  }
  return source;
}

InputOrigin ReadOrigin(const pb::TaskInputsSpec::InputArtifactSpec& spec,
                       const Component& dag) {
  if (!spec.has_task_output_artifact()) {
    return {.kind = InputOrigin::Kind::kDagInput,
            .from = {.name = spec.component_input_artifact()}};
  }
  const auto& output = spec.task_output_artifact();
  return {.kind = InputOrigin::Kind::kTaskOutput,
          .from = {IndexOf(dag, output.producer_task()),
                   output.output_artifact_key()}};
}

absl::Status ReadTask(const pb::PipelineTaskSpec& spec, const Component& dag,
                      Task& task) {
  std::map<std::string, InputOrigin> parameters;
  for (const auto& [name, input] : spec.inputs().parameters()) {
    PENSTOCK_ASSIGN_OR_RETURN(parameters[name], ReadOrigin(input, dag));
  }
  PENSTOCK_ASSIGN_OR_RETURN(task.parameters,
                            InEvaluationOrder(std::move(parameters)));
  for (const auto& [name, input] : spec.inputs().artifacts()) {
    task.artifacts.emplace_back(name, ReadOrigin(input, dag));
  }

  std::set<size_t> upstream;
  for (const std::string& name : spec.dependent_tasks()) {
    upstream.insert(IndexOf(dag, name));
  }
  for (const Sources* sources : {&task.parameters, &task.artifacts}) {
    for (const auto& [name, source] : *sources) {
      if (source.kind == InputOrigin::Kind::kTaskOutput ||
          source.kind == InputOrigin::Kind::kFinalStatus) {
        upstream.insert(source.from.task);
      }
    }
  }
  task.upstream.assign(upstream.begin(), upstream.end());

  const auto& caching = spec.caching_options();
  task.cacheable =
      caching.enable_cache() || caching.cache_key() == ir::kLocalCacheKey;
  if (caching.enable_cache()) task.cache_key = caching.cache_key();

  const auto& trigger = spec.trigger_policy();
  task.runs_after_failure =
      trigger.strategy() ==
      pb::PipelineTaskSpec::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED;
  task.is_exit_task = (task.runs_after_failure && !task.is_hidden) ||
                      spec.inputs().parameters().contains(ir::kExitTaskInput);
  if (!trigger.condition().empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(ir::Expression expression,
                              ir::Expression::Parse(trigger.condition()));
    task.condition = Condition{trigger.condition(), std::move(expression)};
  }
  if (spec.has_parameter_iterator() || spec.has_artifact_iterator()) {
    PENSTOCK_ASSIGN_OR_RETURN(task.iterator, ReadIterator(spec));
  }
  if (spec.has_retry_policy()) task.retry = ReadRetry(spec.retry_policy());
  return absl::OkStatus();
}

void ReadDagOutputs(const pb::DagOutputsSpec& spec, Component& dag) {
  for (const auto& [name, output] : spec.parameters()) {
    std::vector<OutputRef>& choices = dag.output_parameters[name].choices;
    const auto add = [&](const auto& selector) {
      choices.push_back({IndexOf(dag, selector.producer_subtask()),
                         selector.output_parameter_key()});
    };
    if (output.has_value_from_parameter()) add(output.value_from_parameter());
    std::ranges::for_each(output.value_from_oneof().parameter_selectors(), add);
  }
  for (const auto& [name, output] : spec.artifacts()) {
    for (const auto& selector : output.artifact_selectors()) {
      dag.output_artifacts[name].choices.push_back(
          {IndexOf(dag, selector.producer_subtask()),
           selector.output_artifact_key()});
    }
  }
}

bool HasCheckpoint(const ir::Document& document) {
  for (const auto& [name, spec] : document.spec.components()) {
    for (const auto& [key, input] : spec.input_definitions().parameters()) {
      if (input.default_value().string_value() == ir::kCheckpointStem)
        return true;
    }
  }
  return false;
}

class WorkflowBuilder {
 public:
  WorkflowBuilder(const ir::Document& document,
                  const std::set<std::string>& reuse)
      : document_(document), reuse_(reuse) {}

  absl::StatusOr<Workflow> Build() && {
    if (!document_.spec.root().has_dag()) {
      return Invalid("the pipeline's root is not a DAG");
    }
    workflow_.name = document_.spec.pipeline_info().name();
    if (!document_.spec.default_pipeline_root().empty()) {
      workflow_.ignored_settings.insert("defaultPipelineRoot");
    }
    for (const auto& [name, platform] : document_.platform.platforms()) {
      workflow_.ignored_settings.merge(
          IgnoredSettings(platform.pipelineconfig()));
      if (platform.has_config())
        workflow_.ignored_settings.insert(name + ".config");
    }
    // The compiler may have added the workspace, which is then no news.
    if (HasCheckpoint(document_)) {
      std::erase_if(workflow_.ignored_settings, [](const std::string& name) {
        return name.starts_with("the workspace's ");
      });
    }
    Reach(document_.spec.root());
    // Reading a DAG appends the components that it is the first to reach.
    for (size_t i = 0; i < specs_.size(); ++i) {
      const pb::ComponentSpec& spec = *specs_[i];
      Component& component = workflow_.components[i];
      ReadInterface(spec, component);
      PENSTOCK_RETURN_IF_ERROR(
          spec.has_dag() ? ReadDag(spec.dag(), component)
                         : ReadExecutor(spec.executor_label(), component));
    }
    for (Component& dag : workflow_.components) {
      for (Task& task : dag.tasks) {
        DropClusterInputs(task);
        ShowContainer(task);
        PENSTOCK_RETURN_IF_ERROR(AddNeedInputs(dag, task));
      }
    }
    PENSTOCK_RETURN_IF_ERROR(ReadFullTypes());
    MarkReuse("", document_.spec.root());
    for (const auto& [name, spec] : document_.spec.components()) {
      MarkReuse(name, spec);
    }
    return std::move(workflow_);
  }

 private:
  const Component* Reach(const pb::ComponentSpec& spec) {
    const auto [entry, is_new] = reached_.try_emplace(&spec);
    if (is_new) {
      entry->second = &workflow_.components.emplace_back();
      specs_.push_back(&spec);
    }
    return entry->second;
  }

  absl::Status ReadFullTypes() {
    PENSTOCK_ASSIGN_OR_RETURN(const auto inputs, ir::TypedInputs(document_));
    for (const auto& [name, input] : inputs) {
      if (input.type.declared == nullptr) continue;
      workflow_.components.front().input_parameters.at(name).full_type =
          std::make_shared<const penstock::Type>(input.type);
    }
    return absl::OkStatus();
  }

  void MarkReuse(const std::string& name, const pb::ComponentSpec& spec) {
    const auto dag = reached_.find(&spec);
    if (dag == reached_.end()) return;
    for (Task& task : dag->second->tasks) {
      task.reuse_is_asked = reuse_.contains(ir::TaskKey(name, task.name));
    }
  }

  absl::Status ReadDag(const pb::DagSpec& spec, Component& dag) {
    std::set<std::string> names;
    for (const auto& [name, task] : spec.tasks()) names.insert(name);
    for (const std::string& name : names) {
      dag.tasks.push_back({.name = name, .is_hidden = ir::IsHiddenTask(name)});
    }

    for (size_t i = 0; i < dag.tasks.size(); ++i) {
      Task& task = dag.tasks[i];
      const pb::PipelineTaskSpec& task_spec = spec.tasks().at(task.name);
      if (task_spec.task_info().name() != task.name)
        task.title = task_spec.task_info().name();
      task.component = Reach(
          document_.spec.components().at(task_spec.component_ref().name()));
      if (absl::Status status = ReadTask(task_spec, dag, task); !status.ok()) {
        return Invalid("task ", Quoted(task.name), ": ", status.message());
      }
      for (size_t other : task.upstream) {
        dag.tasks[other].downstream.push_back(i);
      }
    }
    ReadDagOutputs(spec.outputs(), dag);
    return absl::OkStatus();
  }

  absl::Status ReadExecutor(const std::string& label, Component& component) {
    const auto& executor = document_.deployment.executors().at(label);
    if (executor.has_importer()) {
      component.importer = ReadImporter(executor.importer());
    } else if (executor.has_container()) {
      MoveUriOutputs(component);
      component.may_fail =
          component.output_parameters.erase(ir::kSucceededOutput) > 0;
      component.connector = ConnectorOf(executor.container());
      if (component.connector) return absl::OkStatus();
      PENSTOCK_ASSIGN_OR_RETURN(component.container,
                                ReadContainer(label, executor.container()));
      NameOutputFiles(component);
    } else if (executor.has_resolver()) {
      return Invalid("executor ", Quoted(label),
                     " is a resolver, which queries a metadata service for the "
                     "artifacts of earlier runs; use an importer instead");
    } else {
      return Invalid("executor ", Quoted(label),
                     " is a custom job, which only Vertex AI can start");
    }
    component.ignored_settings = IgnoredSettings(executor);
    for (const auto& [name, platform] : document_.platform.platforms()) {
      const auto& executors = platform.deployment_spec().executors();
      const auto found = executors.find(label);
      if (found == executors.end()) continue;
      const absl::Status status =
          ReadPlatform(name, ir::ToJson(found->second), component);
      if (!status.ok()) {
        return Invalid("executor ", Quoted(label), ": ", status.message());
      }
    }
    return absl::OkStatus();
  }

  const ir::Document& document_;
  const std::set<std::string>& reuse_;
  Workflow workflow_;
  // In step with plan_.components.
  std::vector<const pb::ComponentSpec*> specs_;
  std::map<const pb::ComponentSpec*, Component*> reached_;
};

}  // namespace

absl::StatusOr<Workflow> MakeWorkflow(const ir::Document& document,
                                      const std::set<std::string>& reuse) {
  absl::StatusOr<Workflow> workflow = WorkflowBuilder(document, reuse).Build();
  if (workflow.ok()) AddTitles(*workflow);
  return workflow;
}

}  // namespace penstock::runner::internal

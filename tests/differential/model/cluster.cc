#include "penstock/tests/differential/model/cluster.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tests/differential/model/driver.h"
#include "penstock/tests/differential/model/launcher.h"
#include "re2/re2.h"

namespace penstock::differential::model {
namespace {

using ml_pipelines::ComponentSpec;
using ::penstock::internal::Invalid;

// How a task of Argo's ends. One whose dependency did not succeed is omitted.
enum class Phase { kSucceeded, kFailed, kSkipped, kOmitted };

bool IsHook(const Task& task) {
  return task.trigger_policy().strategy() ==
         Task::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED;
}

absl::Status ValidateDag(const ml_pipelines::DagSpec& dag) {
  for (const auto& [name, task] : dag.tasks()) {
    if (task.has_artifact_iterator()) {
      return Invalid("artifact iterator not implemented yet");
    }
    for (const std::string& earlier : task.dependent_tasks()) {
      if (IsHook(task) || !IsHook(dag.tasks().at(earlier))) continue;
      return Invalid(name, " depends on ", earlier, ", which is not defined");
    }
  }
  return absl::OkStatus();
}

absl::Status Validate(const ir::Document& document, const Data& parameters) {
  static const LazyRE2 kTag = {
      R"((\{\{\s*(?:item|inputs\.|outputs\.|tasks\.|steps\.|workflow\.)))"};
  static const LazyRE2 kWideCharacter = {R"([\x{10000}-\x{10FFFF}])"};
  const std::string text = ir::ToYaml(document) + parameters.dump();
  if (std::string tag; RE2::PartialMatch(text, *kTag, &tag)) {
    return Invalid("failed to resolve ", tag);
  }
  if (RE2::PartialMatch(text, *kWideCharacter)) {
    return Invalid("Incorrect string value");
  }
  for (const auto& [name, component] : document.spec.components()) {
    PENSTOCK_RETURN_IF_ERROR(ValidateDag(component.dag()));
  }
  return ValidateDag(document.spec.root().dag());
}

std::string IndexesOf(const Execution& execution) {
  std::string indexes;
  for (const Execution* at = &execution; at != nullptr; at = at->parent) {
    if (at->iteration_index && !ir::IsHiddenTask(at->name)) {
      indexes = absl::StrCat("[", *at->iteration_index, "]", indexes);
    }
  }
  return indexes;
}

// Variables, resources and the task's name are no part of it.
std::string Fingerprint(const ContainerSpec& container, const Execution& task) {
  Data outputs = Data::object();
  const auto& ports = task.component->output_definitions();
  for (const auto& [name, port] : ports.parameters()) {
    outputs[name] = port.parameter_type();
  }
  for (const auto& [name, port] : ports.artifacts()) {
    outputs[name] = port.artifact_type().schema_title();
  }
  return Data::array({task.inputs, task.input_artifacts, outputs,
                      container.image(), container.command(), container.args()})
      .dump();
}

}  // namespace

class Cluster::Workflow {
 public:
  Workflow(Cluster& cluster, const ir::Document& document)
      : store_(cluster.store_),
        random_(cluster.random_),
        document_(document),
        id_(absl::StrCat("run-", ++cluster.runs_)),
        root_(absl::StrCat("minio://bucket/",
                           document.spec.pipeline_info().name(), "/", id_)) {}

  Run Start(Data parameters) && {
    const ComponentSpec& root = document_.spec.root();
    for (const auto& [name, port] : root.input_definitions().parameters()) {
      parameters.emplace(name, ir::ToJson(port.default_value()));
    }
    if (const absl::Status status = Validate(document_, parameters);
        !status.ok()) {
      return {.message = std::string(status.message())};
    }
    ++run_.pods;
    Execution* execution = *store_.Create(
        {.component = &root, .inputs = ThroughKubelet(parameters)});
    run_.succeeded = RunDag(*execution) == Phase::kSucceeded;
    return std::move(run_);
  }

 private:
  Phase RunDag(Execution& dag) {
    const auto& tasks = dag.component->dag().tasks();
    std::set<std::string> waiting;
    for (const auto& [name, task] : tasks) waiting.insert(name);
    // Of several hooks on a task, the last by name wins.
    std::map<std::string, std::string> hooks;
    for (const std::string& name : std::set(waiting)) {
      if (!IsHook(tasks.at(name))) continue;
      waiting.erase(name);
      for (const auto& it : tasks.at(name).dependent_tasks()) hooks[it] = name;
    }
    std::map<std::string, Phase> phases;
    const auto has_ended = [&](const auto& name) {
      return phases.contains(name);
    };
    const auto has_succeeded = [&](const auto& name) {
      return phases.at(name) == Phase::kSucceeded;
    };
    Phase result = Phase::kSucceeded;
    while (!waiting.empty()) {
      std::vector<std::string> ready;
      for (const std::string& name : waiting) {
        if (std::ranges::all_of(tasks.at(name).dependent_tasks(), has_ended)) {
          ready.push_back(name);
        }
      }
      const std::string& name = ready[random_() % ready.size()];
      waiting.erase(name);
      const Task& task = tasks.at(name);
      // An importer waits for nothing.
      const bool starts =
          ExecutorOf(task).has_importer() ||
          std::ranges::all_of(task.dependent_tasks(), has_succeeded);
      bool has_begun = false;
      phases[name] =
          starts ? RunTask(name, task, dag, has_begun) : Phase::kOmitted;
      if (phases[name] == Phase::kFailed) result = Phase::kFailed;
      // Argo ignores how a hook ends.
      if (has_begun && hooks.contains(name)) {
        RunTask(hooks[name], tasks.at(hooks[name]), dag, has_begun);
      }
    }
    return result;
  }

  const ComponentSpec& ComponentOf(const Task& task) const {
    return document_.spec.components().at(task.component_ref().name());
  }

  const ml_pipelines::PipelineDeploymentConfig::ExecutorSpec& ExecutorOf(
      const Task& task) const {
    const ComponentSpec& component = ComponentOf(task);
    return component.has_dag() ? ml_pipelines::PipelineDeploymentConfig::
                                     ExecutorSpec::default_instance()
                               : document_.deployment.executors().at(
                                     component.executor_label());
  }

  Phase Fail(const std::string& name, const absl::Status& status) {
    absl::StrAppend(&run_.message, name, ": ", status.message(), "\n");
    return Phase::kFailed;
  }

  // Sets `has_begun` if the part of the task that can have a hook has.
  Phase RunTask(const std::string& name, const Task& task, Execution& dag,
                bool& has_begun) {
    if (ExecutorOf(task).has_importer()) return Import(name, task, dag);
    const absl::StatusOr<Execution*> created =
        Drive(name, task, dag, std::nullopt);
    if (!created.ok()) return Fail(name, created.status());
    Execution& execution = **created;
    if (task.has_parameter_iterator()) return RunLoop(task, execution);
    if (execution.state == State::kCanceled) return Phase::kSkipped;
    has_begun = true;
    return execution.kind == Execution::Kind::kDag
               ? RunDag(execution)
               : RunContainer(task, execution);
  }

  absl::StatusOr<Execution*> Drive(const std::string& name, const Task& task,
                                   Execution& parent,
                                   std::optional<size_t> iteration) {
    ++run_.pods;
    const ComponentSpec& component = ComponentOf(task);
    PENSTOCK_ASSIGN_OR_RETURN(
        Inputs inputs, ResolveInputs(task, component, parent, iteration, id_));
    bool runs = true;
    if (const std::string& text = task.trigger_policy().condition();
        !text.empty()) {
      PENSTOCK_ASSIGN_OR_RETURN(const ir::Expression condition,
                                ir::Expression::Parse(ThroughKubelet(text)));
      PENSTOCK_ASSIGN_OR_RETURN(runs,
                                condition.EvaluateCondition(inputs.parameters));
    }
    Execution execution = {.kind = component.has_dag()
                                       ? Execution::Kind::kDag
                                       : Execution::Kind::kContainer,
                           .name = name,
                           .parent = &parent,
                           .component = &component,
                           .state = runs ? State::kRunning : State::kCanceled,
                           .iteration_index = iteration,
                           .inputs = std::move(inputs.parameters),
                           .input_artifacts = std::move(inputs.artifacts)};
    if (runs && task.has_parameter_iterator() && !iteration) {
      PENSTOCK_ASSIGN_OR_RETURN(const Data items,
                                ItemsOf(task, execution.inputs));
      execution.iteration_count = items.size();
    }
    return store_.Create(std::move(execution));
  }

  Phase RunLoop(const Task& task, Execution& loop) {
    Phase result = Phase::kSucceeded;
    std::vector<Execution*> iterations;
    for (size_t i = 0; i < loop.iteration_count.value_or(0); ++i) {
      const absl::StatusOr<Execution*> created =
          Drive(loop.name, task, loop, i);
      if (!created.ok()) return Fail(loop.name, created.status());
      iterations.push_back(*created);
    }
    std::ranges::shuffle(iterations, random_);
    for (Execution* iteration : iterations) {
      if (RunDag(*iteration) == Phase::kFailed) result = Phase::kFailed;
    }
    return result;
  }

  Phase Import(const std::string& name, const Task& task, Execution& dag) {
    ++run_.pods;
    const auto& importer = ExecutorOf(task).importer();
    Data uri = ThroughKubelet(ir::ToJson(importer.artifact_uri()));
    if (importer.artifact_uri().has_runtime_parameter()) {
      const auto& source = task.inputs().parameters().at(
          importer.artifact_uri().runtime_parameter());
      uri = dag.inputs.value(source.component_input_parameter(), Data());
    }
    if (!uri.is_string() || !uri.get<std::string>().starts_with("minio://")) {
      return Fail(name, Invalid("cannot import ", uri.dump()));
    }
    size_t id = store_.Record({uri, importer.type_schema().schema_title(),
                               ir::ToJson(importer.metadata())},
                              "");
    for (size_t old = 0; !importer.reimport() && old < id; ++old) {
      const Artifact& one = store_.artifacts[old];
      const Artifact& other = store_.artifacts[id];
      if (one.uri == other.uri && one.type == other.type &&
          one.metadata == other.metadata) {
        id = old;
      }
    }
    // An importer sets its own state, and none of a group.
    store_
        .Create({.kind = Execution::Kind::kImporter,
                 .name = name,
                 .parent = &dag,
                 .state = State::kComplete,
                 .output_artifacts = {{"artifact", id}}})
        .IgnoreError();
    return Phase::kSucceeded;
  }

  void NoteArtifacts(const Execution& execution, TaskRun& record) const {
    for (const auto& [name, port] :
         execution.component->input_definitions().artifacts()) {
      if (!execution.input_artifacts.contains(name)) continue;
      Data files = Data::array();
      Data metadata = Data::array();
      for (const size_t id : execution.input_artifacts.at(name)) {
        const Artifact& artifact = store_.artifacts[id];
        files.push_back(
            penstock::internal::ReadFile(FileOf(artifact.uri)).value_or(""));
        metadata.push_back(artifact.metadata);
      }
      record.inputs[name] = port.is_artifact_list() ? files : files[0];
      record.metadata[name] = port.is_artifact_list() ? metadata : metadata[0];
    }
  }

  Phase RunContainer(const Task& task, Execution& execution) {
    const ContainerSpec& container = ExecutorOf(task).container();
    Launcher launcher(container, execution, store_, root_,
                      absl::StrCat(root_, "/", execution.name, "/", run_.pods),
                      random_);
    const absl::StatusOr<Data> received = launcher.Received();
    absl::Status status = received.status();
    const bool is_cached = task.caching_options().enable_cache();
    const std::string fingerprint = Fingerprint(container, execution);
    if (is_cached && store_.cache.contains(fingerprint)) {
      execution.state = State::kCached;
      execution.outputs = store_.cache[fingerprint]->outputs;
      execution.output_artifacts = store_.cache[fingerprint]->output_artifacts;
    } else {
      ++run_.pods;
      status.Update(launcher.Run(task.has_retry_policy()));
      execution.state = status.ok() ? State::kComplete : State::kFailed;
      if (status.ok() && is_cached) store_.cache[fingerprint] = &execution;
      Store::UpdateStates(execution.parent);
    }
    NoteArtifacts(execution, run_.tasks.emplace_back(
                                 TaskRun{.name = execution.name,
                                         .indexes = IndexesOf(execution),
                                         .state = execution.state,
                                         .inputs = received.value_or(Data()),
                                         .outputs = execution.outputs,
                                         .log = launcher.log()}));
    return status.ok() ? Phase::kSucceeded : Fail(execution.name, status);
  }

  Store& store_;
  std::mt19937& random_;
  const ir::Document& document_;
  const std::string id_;
  const std::string root_;
  Run run_;
};

Cluster::Cluster(int seed) : random_(seed) {
  std::filesystem::remove_all(FileOf("minio://"));
}

void Cluster::Put(const std::string& uri, const std::string& content) {
  penstock::internal::ReplaceFile(FileOf(uri), content).IgnoreError();
}

Run Cluster::Start(const ir::Document& document, const Data& parameters) {
  return Workflow(*this, document)
      .Start(parameters.is_null() ? Data::object() : parameters);
}

}  // namespace penstock::differential::model

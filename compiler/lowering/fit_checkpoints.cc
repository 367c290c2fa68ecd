#include "penstock/compiler/lowering/fit_checkpoints.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/compiler/plan/names.h"
#include "penstock/compiler/spec/checkpoint_port.h"

namespace penstock::internal {
namespace {

constexpr char kAddedWorkspaceSize[] = "10Gi";

// The arguments before "--" are the stem, the value of the checkpoint input,
// the scope and the task. The script lengthens each stem in the command to the
// task's own path. A pipeline of another SDK may pass a folder of its choice,
// which is then left alone.
constexpr char kCheckpointScript[] = R"sh(stem=$1 given=$2 own=$1-$3-$4; shift 5
[ "$given" = "$stem" ] || exec "$@"
for word do
  shift; front=
  while case $word in *"$stem"*) ;; *) false; esac; do
    head=${word%%"$stem"*}; front=$front$head$own; word=${word#"$head$stem"}
  done
  set -- "$@" "$front$word"
done
mkdir -p "$own" && "$@" || exit
rm -rf "$own" || :
)sh";

bool HasCheckpoint(const PlanStep& step) {
  if (step.kind != Node::Kind::kTask || step.name.empty()) return false;
  return std::ranges::any_of(step.component->inputs, IsCheckpoint) ||
         absl::StrContains(step.component->implementation->ir,
                           ir::kCheckpointStem);
}

// Returns the key of a container's checkpoint input, or nothing.
std::optional<std::string> CheckpointKey(
    const ml_pipelines::ComponentSpec& component) {
  if (component.has_dag()) return std::nullopt;
  for (const auto& [key, input] : component.input_definitions().parameters()) {
    if (input.default_value().string_value() == ir::kCheckpointStem) return key;
  }
  return std::nullopt;
}

void PassCheckpointInputs(const std::string& key,
                          ml_pipelines::PipelineTaskSpec& task) {
  auto& inputs = *task.mutable_inputs()->mutable_parameters();
  const auto pass = [&](const std::string& name, const char* text) {
    if (inputs.contains(name)) return;
    inputs[name].mutable_runtime_value()->mutable_constant()->set_string_value(
        text);
  };
  pass(key, ir::kCheckpointStem);
  // A cluster gives this one the number of the group around the task.
  pass(ir::kCheckpointScopeInput, "{{$.pipeline_task_uuid}}");
  pass(ir::kCheckpointTaskInput, "{{$.pipeline_task_name}}");
}

// The wrapper goes around all others, so that the folder outlives the retries.
void WrapForCheckpoint(
    const std::string& key,
    ml_pipelines::PipelineDeploymentConfig::ExecutorSpec& executor) {
  const auto needs_no_wrapper = [](const std::string& word) {
    return word.starts_with(ir::kProgramFolder) || word == kCheckpointScript;
  };
  if (executor.container().command().empty() ||
      std::ranges::any_of(executor.container().command(), needs_no_wrapper)) {
    return;
  }
  auto& command = *executor.mutable_container()->mutable_command();
  std::vector<std::string> words = {
      "sh",
      "-c",
      kCheckpointScript,
      std::string(ir::kClusterWrapper),
      ir::kCheckpointStem,
      ParameterPlaceholder(key),
      ParameterPlaceholder(ir::kCheckpointScopeInput),
      ParameterPlaceholder(ir::kCheckpointTaskInput),
      "--"};
  words.insert(words.end(), command.begin(), command.end());
  command.Assign(words.begin(), words.end());
}

void NoteNeededShells(const PipelinePlan& plan) {
  for (const StepId id : plan.steps.ids()) {
    const PlanStep& step = plan.steps[id];
    if (!HasCheckpoint(step) || !step.is_container() || HasShell(plan, step)) {
      continue;
    }
    const std::vector<Word>& command =
        step.component->implementation->container.command;
    if (command.empty() || command[0].text.starts_with(ir::kProgramFolder)) {
      continue;
    }
    plan.Note(step.site,
              absl::StrCat("on a cluster, the image of ", plan.Describe(id),
                           " needs sh, to make its checkpoint folder"));
  }
}

}  // namespace

std::optional<Workspace> WorkspaceForCheckpoints(const PipelinePlan& plan) {
  if (plan.graph.is_component) return std::nullopt;
  for (const StepId id : plan.steps.ids()) {
    if (!HasCheckpoint(plan.steps[id])) continue;
    plan.Note(plan.steps[id].site,
              absl::StrCat("on a cluster, ", plan.Describe(id),
                           " keeps its checkpoint in a workspace of ",
                           kAddedWorkspaceSize,
                           ", from the default storage class"))
        .AddNote(
            "to choose another, call "
            "Configure({.workspace = Workspace{.size = \"50Gi\"}})");
    return Workspace{.size = kAddedWorkspaceSize};
  }
  return std::nullopt;
}

bool HasAddedWorkspace(const PlanStep& step, const std::string& size) {
  return size == kAddedWorkspaceSize && HasCheckpoint(step);
}

void FitCheckpoints(const PipelinePlan& plan, ir::Document& document) {
  // A component that is compiled alone is fitted where it is used.
  if (plan.graph.is_component ||
      std::ranges::none_of(plan.steps, HasCheckpoint)) {
    return;
  }
  NoteNeededShells(plan);
  auto& components = *document.spec.mutable_components();
  const auto fit_tasks = [&](ml_pipelines::ComponentSpec& group) {
    if (!group.has_dag()) return;
    for (auto& [name, task] : *group.mutable_dag()->mutable_tasks()) {
      const auto leaf = components.find(task.component_ref().name());
      if (leaf == components.end()) continue;
      const std::optional<std::string> key = CheckpointKey(leaf->second);
      if (!key) continue;
      PassCheckpointInputs(*key, task);
      WrapForCheckpoint(*key, document.deployment.mutable_executors()->at(
                                  leaf->second.executor_label()));
    }
  };
  fit_tasks(*document.spec.mutable_root());
  for (auto& [name, component] : components) fit_tasks(component);
}

}  // namespace penstock::internal

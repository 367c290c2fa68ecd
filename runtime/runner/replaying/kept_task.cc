#include "penstock/runtime/runner/replaying/kept_task.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/load.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Returns the task that a path such as "for-loop-1[3]/train" leads to, or null.
// Hidden groups are in no path, so the search enters each of them.
const Task* TaskAtPath(const Workflow& workflow, std::string_view path) {
  using Position = std::pair<const Component*, std::string_view>;
  std::vector<Position> open = {{&workflow.root(), path}};
  std::set<Position> seen;
  while (!open.empty()) {
    const Position position = open.back();
    open.pop_back();
    if (!seen.insert(position).second) continue;
    for (const Task& task : position.first->tasks) {
      std::string_view rest = position.second;
      if (task.is_hidden) {
        open.emplace_back(task.component, rest);
      } else if (absl::ConsumePrefix(&rest, task.name)) {
        if (rest.starts_with('[')) rest.remove_prefix(rest.find(']') + 1);
        if (rest.empty()) return &task;
        if (absl::ConsumePrefix(&rest, "/"))
          open.emplace_back(task.component, rest);
      }
    }
  }
  return nullptr;
}

// Adds to `access` what it lacks of `more`.
void AddAccess(ir::HostAccess more, const std::string& here,
               ir::HostAccess& access) {
  for (const auto& [name, path] : more.programs) {
    access.programs.try_emplace(name, AbsolutePath(path, here));
  }
  access.on_host.merge(more.on_host);
}

absl::StatusOr<ir::HostAccess> RecordedAccess(const RunInfo& run) {
  const std::string file = JoinPath(run.folder, kHostAccessFile);
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return ir::HostAccess();
  return ir::ReadHostAccess(file);
}

// Returns the kept inputs, with those that the user typed in their place.
absl::StatusOr<LeafInputs> InputsFor(const Task& task, const TaskRecord& record,
                                     const ReplayOptions& options,
                                     const std::string& here) {
  Bindings given = ToBindings(record.inputs);
  // To the parser, a kept value is the default.
  Component open = *task.component;
  for (auto& [name, input] : open.input_parameters) {
    input.optional = true;
    if (PayloadPtr kept = Find(given.parameters, name))
      input.default_value = std::move(kept);
  }
  for (auto& [name, input] : open.input_artifacts) input.optional = true;
  Mistakes mistakes;
  const Bindings typed = ParseArguments(open, options.params, here, mistakes);
  for (std::string& mistake : mistakes) {
    absl::StrReplaceAll({{"the pipeline has no", "it has no"}}, &mistake);
  }
  PENSTOCK_RETURN_IF_ERROR(ToStatus(mistakes));
  for (const auto& [name, value] : typed.parameters)
    given.parameters[name] = value;
  for (const auto& [name, value] : typed.artifacts)
    given.artifacts[name] = value;

  PENSTOCK_ASSIGN_OR_RETURN(LeafInputs inputs,
                            EnterLeaf(*task.component, given));
  PENSTOCK_RETURN_IF_ERROR(inputs.lack);
  inputs.need_names = record.need_names;
  // A command may ask whether an input was passed, which a kept value does not
  // tell. The records of older runs have no `defaulted`.
  for (const auto& [name, value] : record.inputs.parameters) {
    const bool is_wired = std::ranges::any_of(
        task.parameters, [&](const auto& wire) { return wire.first == name; });
    if ((!is_wired || record.defaulted.contains(name)) &&
        !typed.parameters.contains(name)) {
      inputs.defaulted.insert(name);
    }
  }
  return inputs;
}

absl::Status CheckWasReached(const TaskRecord& record) {
  if (record.state == State::kDamaged) return Invalid("its record is damaged");
  const bool has_inputs =
      !record.inputs.parameters.empty() || !record.inputs.artifacts.empty();
  if (has_inputs || !record.command.empty() || record.attempts > 0 ||
      record.state == State::kSucceeded || record.state == State::kCached) {
    return absl::OkStatus();
  }
  return Invalid("it did not start in that run, so no inputs were kept (",
                 record.message, ")");
}

}  // namespace

absl::StatusOr<KeptTask> FindKeptTask(const RunInfo& run,
                                      const TaskRecord& record,
                                      const ReplayOptions& options) {
  PENSTOCK_RETURN_IF_ERROR(CheckWasReached(record));
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored);
  KeptTask kept{.rules = {.on_host = options.on_host}};
  ir::HostAccess& access = kept.rules.host_access;
  AddAccess(options.host_access, here, access);

  // An executor's label means something only in its own IR, so permissions for
  // the host are never taken from one document for the other.
  Workflow workflow;
  const Task* task = nullptr;
  if (options.document != nullptr) {
    PENSTOCK_ASSIGN_OR_RETURN(workflow, MakeWorkflow(*options.document));
    if (workflow.name == run.pipeline) {
      task = TaskAtPath(workflow, record.path);
      AddAccess(task != nullptr ? options.own_access
                                : ir::HostAccess{options.own_access.programs},
                here, access);
    }
  }
  if (task == nullptr) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto document,
                              ir::LoadDocument(run.ir_file));
    PENSTOCK_ASSIGN_OR_RETURN(workflow, MakeWorkflow(*document));
    task = TaskAtPath(workflow, record.path);
    PENSTOCK_ASSIGN_OR_RETURN(ir::HostAccess recorded, RecordedAccess(run));
    AddAccess(std::move(recorded), here, access);
  }
  if (task == nullptr) return Invalid(run.ir_file, " has no such task");
  if (!task->component->container || task->component->container->volume_step) {
    return Invalid(
        "it has no program: it is a group, an import or a step for "
        "a volume");
  }
  kept.component = *task->component;
  PENSTOCK_ASSIGN_OR_RETURN(kept.inputs,
                            InputsFor(*task, record, options, here));
  return kept;
}

absl::Status CheckKeptFiles(const Ports& inputs, const std::string& root) {
  Mistakes mistakes;
  for (const auto& [name, artifacts] : inputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      // A task need not write each of its outputs, but it does have a folder.
      const std::string folder(TaskFolderOf(artifact.uri, root));
      if (artifact.uri.empty() ||
          CheckExists(folder.empty() ? artifact.uri : folder).ok()) {
        continue;
      }
      mistakes.push_back(absl::StrCat(
          "its input ", Quoted(name), " was at ", artifact.uri,
          ", which has been removed; run the pipeline again, or give --param ",
          name, "=PATH"));
      break;
    }
  }
  return ToStatus(mistakes);
}

}  // namespace penstock::runner::internal

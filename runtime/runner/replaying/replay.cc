#include "penstock/runtime/runner/replaying/replay.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/runtime/component/contract/flags.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/machine.h"
#include "penstock/runtime/runner/launching/process_launcher.h"
#include "penstock/runtime/runner/launching/process_mounts.h"
#include "penstock/runtime/runner/replaying/kept_task.h"
#include "penstock/runtime/runner/replaying/store_mirror.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/runtime/runner/supplies/claims.h"
#include "penstock/runtime/runner/supplies/supplies.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

absl::StatusOr<std::string> NewScratchFolder(const std::string& parent,
                                             const std::string& root) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path real = fs::canonical(parent, error);
  if (!error &&
      IsWithin(
          real.native(),
          fs::weakly_canonical(JoinPath(root, kRunsFolder), error).native())) {
    return Invalid("the scratch folder cannot be in ", parent,
                   ", which is part of the store");
  }
  std::string folder = real / "penstock-replay-XXXXXX";
  if (!error && mkdtemp(folder.data()) != nullptr) return folder;
  return absl::ErrnoToStatus(error ? error.value() : errno,
                             "cannot create a scratch folder in " + parent);
}

// The task sees the run's own id and time, and the copies of its folders.
RunContext ScratchContext(const RunInfo& run, const std::string& root,
                          const std::string& scratch) {
  const std::string folder =
      absl::StrCat(scratch, "/", kRunsFolder, "/", run.id);
  std::error_code ignored;
  return {.id = run.id,
          .pipeline = run.pipeline,
          .create_time = absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", run.start_time,
                                          absl::UTCTimeZone()),
          .working_directory = std::filesystem::current_path(ignored),
          .root = root,
          .folder = folder,
          .tasks_folder = JoinPath(folder, kTasksFolder),
          .workspace = JoinPath(folder, kWorkspaceFolder),
          .checkpoints_folder = JoinPath(folder, kCheckpointsFolder),
          .scratch_root = scratch};
}

// Gives the task a copy of its checkpoint as the run left it. That is empty if
// the task succeeded.
void AddCheckpoint(const RunContext& context, const Ports& inputs,
                   Launch& launch) {
  for (const auto& [name, value] : inputs.parameters) {
    if (!value.is_string()) continue;
    const auto& path = value.get_ref<const std::string&>();
    if (ParentOf(path) != context.checkpoints_folder) continue;
    launch.checkpoint = std::make_unique<CheckpointFolder>();
    launch.checkpoint->input = name;
    launch.checkpoint->path = path;
    return;
  }
  launch.checkpoint = CheckpointFolderFor(context, launch.record.name, 0,
                                          *launch.component, inputs);
}

// Fills in a launch that has its component, and copies what it could write to.
absl::Status FillLaunch(const RunInfo& run, const RunContext& context,
                        bool is_container, LeafInputs inputs, Launch& launch) {
  StoreMirror mirror(context.root, context.scratch_root);
  PENSTOCK_RETURN_IF_ERROR(mirror.Redirect(inputs.ports));
  AddCheckpoint(context, inputs.ports, launch);
  launch.folder = JoinPath(context.scratch_root, "outputs");
  PENSTOCK_RETURN_IF_ERROR(
      ExpandCommand({context, launch.record.name, 0}, inputs, launch));
  // A container has the workspace mounted whatever its command says.
  bool sees_workspace = is_container;
  for (const std::string& word : launch.record.command) {
    sees_workspace |= word.find(context.workspace) != word.npos;
  }
  if (sees_workspace) {
    PENSTOCK_RETURN_IF_ERROR(mirror.Copy(JoinPath(run.id, kWorkspaceFolder)));
  }
  for (const std::string& folder : {context.tasks_folder, context.workspace}) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
      return absl::ErrnoToStatus(error.value(), "cannot create " + folder);
  }

  launch.record.defaulted = std::move(inputs.defaulted);
  launch.record.inputs = std::move(inputs.ports);
  if (launch.checkpoint) launch.checkpoint->PassIn(launch.record.inputs);
  launch.record.log = JoinPath(context.scratch_root, "setup.log");
  launch.record.attempts = 1;
  // A process that is not observed gets copies of its input artifacts. A
  // container gets them read-only.
  launch.is_observed = false;
  launch.environment = launch.component->container->environment;
  launch.environment[penstock::internal::kLocalRunVariable] = "1";
  launch.environment.try_emplace("PYTHONUNBUFFERED", "1");
  launch.environment["KFP_POD_NAME"] = launch.record.name;
  launch.environment["KFP_POD_UID"] = NameOf(context.scratch_root);
  return absl::OkStatus();
}

// The task gets the first of the GPUs that this process may use. If none can be
// found, it gets those that it had in the run.
absl::Status ChooseGpus(const TaskRecord& task, Launch& launch) {
  if (launch.request.gpus == 0) return absl::OkStatus();
  PENSTOCK_ASSIGN_OR_RETURN(const Capacity capacity, FindCapacity({}));
  std::vector<std::string> gpus = capacity.gpus.value_or(task.gpus);
  gpus.resize(std::min(gpus.size(), launch.request.gpus));
  if (!gpus.empty()) launch.gpus = std::move(gpus);
  return absl::OkStatus();
}

// Makes the launch end in `options.run_process`, under `options.under`.
absl::Status PutInForeground(const ReplayOptions& options, Placement::Kind kind,
                             Launch& launch) {
  std::vector<std::string> under = options.under;
  // A run tells tasks that they have no terminal, but a debugger needs one.
  if (const char* term = std::getenv("TERM"); term && !under.empty()) {
    launch.environment.try_emplace("TERM", term);
  }
  if (kind == Placement::Kind::kImage && !under.empty()) {
    if (!launch.component->container->replaces_entrypoint) {
      return Invalid(
          "it runs its image's entrypoint, so nothing can go before that");
    }
    std::vector<std::string>& command = launch.record.command;
    command.insert(command.begin(), under.begin(), under.end());
    under.clear();
  }
  launch.run_in_foreground = [&options, kind, under,
                              file = launch.folder + ".json"](
                                 const ProcessSpec& process) -> absl::Status {
    std::vector<std::string> command = process.command;
    // A debugger repeats the command, and passes it to a shell as one word.
    for (size_t i = 1; i + 1 < command.size(); i += 2) {
      if (kind == Placement::Kind::kProgram &&
          command[i] == penstock::internal::kExecutorInputFlag) {
        PENSTOCK_RETURN_IF_ERROR(
            penstock::internal::ReplaceFile(file, command[i + 1]));
        command[i] = penstock::internal::kExecutorInputFileFlag;
        command[i + 1] = file;
      }
    }
    command.insert(command.begin(), under.begin(), under.end());
    std::vector<const char*> steps;
    steps.reserve(process.mounts.size() + 1);
    for (const std::string& step : process.mounts)
      steps.push_back(step.c_str());
    steps.push_back(nullptr);
    PENSTOCK_ASSIGN_OR_RETURN(
        const int status,
        options.run_process(command, process.environment,
                            [&] { return EnterMounts(steps.data()); }));
    return ExitStatus(status);
  };
  return absl::OkStatus();
}

// A claim that the run created is in the store, so the task gets a copy, as if
// the user had given that.
absl::StatusOr<SupplyOptions> WithKeptClaims(SupplyOptions options,
                                             const KeptTask& kept,
                                             const RunContext& context) {
  for (const Need& need : kept.component.container->needs) {
    const auto name = kept.inputs.need_names.find(need.input);
    if (need.kind != Need::Kind::kClaim || name == kept.inputs.need_names.end())
      continue;
    const std::string start = name->second + "=";
    if (std::ranges::any_of(options.claims, [&](const std::string& claim) {
          return claim.starts_with(start);
        })) {
      continue;
    }
    const std::string part =
        JoinPath(kClaimsFolder, ClaimFolderName(name->second));
    PENSTOCK_RETURN_IF_ERROR(StoreMirror(context.root, context.scratch_root)
                                 .Copy(JoinPath(context.id, part)));
    if (const std::string copy = JoinPath(context.folder, part);
        CheckExists(copy).ok()) {
      options.claims.push_back(start + copy);
    }
  }
  return options;
}

absl::StatusOr<Ports> ReplayTask(const RunInfo& run, const TaskRecord& task,
                                 const ReplayOptions& options) {
  const std::string root(ParentOf(ParentOf(run.folder)));
  PENSTOCK_ASSIGN_OR_RETURN(const KeptTask kept,
                            FindKeptTask(run, task, options));
  PENSTOCK_RETURN_IF_ERROR(CheckKeptFiles(kept.inputs.ports, root));
  PENSTOCK_ASSIGN_OR_RETURN(const Placement place,
                            Place(*kept.component.container, kept.rules));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string scratch,
                            NewScratchFolder(options.scratch_parent, root));
  options.on_note("Scratch folder: " + scratch);
  if (chdir(run.working_directory.c_str()) != 0) {
    options.on_note(
        absl::StrCat("note: the run was started in ", run.working_directory,
                     ", which cannot be entered; the task starts in "
                     "the present folder"));
  }

  for (const auto& [name, artifacts] : kept.inputs.ports.artifacts) {
    if (std::ranges::any_of(artifacts.items, [](const Artifact& artifact) {
          return !CheckExists(artifact.uri).ok();
        })) {
      options.on_note(absl::StrCat(
          "note: a file of input ", Quoted(name),
          " is missing; its task did not write it, or it has been removed"));
    }
  }

  const RunContext context = ScratchContext(run, root, scratch);
  Workflow alone;
  alone.components.emplace_back().tasks.push_back(
      {.name = task.name, .component = &kept.component, .title = task.label});
  PENSTOCK_ASSIGN_OR_RETURN(const SupplyOptions given,
                            WithKeptClaims(options.supplies, kept, context));
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::unique_ptr<Supplies> supplies,
      Supplies::Read(given, alone, context, kept.rules, std::nullopt));
  Launch launch{.component = &kept.component};
  launch.record.name = task.name;
  launch.record.path = task.path;
  launch.record.label = task.label;
  Digests digests(root, {});
  CodeVersions versions;
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::unique_ptr<Launcher> launcher,
      NewProcessLauncher({.rules = kept.rules, .engine = options.engine},
                         context, digests, versions));
  Mistakes mistakes;
  launcher->Prepare(alone, mistakes);
  PENSTOCK_RETURN_IF_ERROR(ToStatus(mistakes));
  ReadyTask ready{.task = &alone.root().tasks.front(), .inputs = kept.inputs};
  if (supplies->AreNeededBy(ready)) {
    PENSTOCK_RETURN_IF_ERROR(supplies->Provide(ready, launch));
  }
  PENSTOCK_RETURN_IF_ERROR(FillLaunch(run, context,
                                      place.kind == Placement::Kind::kImage,
                                      std::move(ready.inputs), launch));
  PENSTOCK_RETURN_IF_ERROR(ChooseGpus(task, launch));
  PENSTOCK_RETURN_IF_ERROR(PutInForeground(options, place.kind, launch));
  if (place.kind == Placement::Kind::kProgram) {
    options.on_note("Program: " + place.program);
  }
  PENSTOCK_RETURN_IF_ERROR(launcher->Start(launch));
  std::vector<Exit> exits;
  while (exits.empty()) exits = launcher->Wait(absl::InfiniteDuration());
  return std::move(exits.front().outputs);
}

}  // namespace
}  // namespace penstock::runner::internal

namespace penstock::runner {

absl::StatusOr<Ports> Replay(const RunInfo& run, const TaskRecord& task,
                             const ReplayOptions& options) {
  return internal::ReplayTask(run, task, options);
}

}  // namespace penstock::runner

#include "penstock/runtime/runner/launching/process_task.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/containers/outputs.h"
#include "penstock/runtime/runner/launching/devices.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/input_copies.h"
#include "penstock/runtime/runner/launching/process_mounts.h"
#include "penstock/runtime/runner/observing/observer.h"
#include "penstock/runtime/runner/storage/orphans.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

Observer::Task TaskToObserve(const Launch& launch, const RunContext& run) {
  const char* temporary = std::getenv("TMPDIR");
  Observer::Task task{
      .working_directory = run.working_directory,
      .root = run.root,
      .temporary_folder = AbsolutePath(
          temporary != nullptr ? temporary : "/tmp", run.working_directory),
      .own = {launch.folder, launch.record.log, InputCopies::FolderOf(launch)}};
  for (const auto& [name, artifacts] : launch.record.inputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      std::string path = LocalPath(artifact, launch.supplied.downloads);
      if (!path.empty()) task.inputs.push_back(std::move(path));
    }
  }
  task.has_mounts = !launch.supplied.mounts.empty();
  // The files that this machine has at those paths are not what the task reads,
  // and may be where a secret came from.
  for (const auto& [target, mount] : launch.supplied.mounts) {
    std::error_code ignored;
    task.own.push_back(std::filesystem::weakly_canonical(target, ignored));
  }
  if (const CheckpointFolder* checkpoint = launch.checkpoint.get()) {
    task.checkpoint = checkpoint->path;
    task.on_checkpoint = [history = checkpoint->history.get()](Footprint news) {
      if (history != nullptr) history->Note(std::move(news));
    };
  }
  return task;
}

// An output that a process moved to one of its mounts has another path here.
absl::StatusOr<Ports> ReadOutputsPastMounts(const Launch& launch) {
  PENSTOCK_ASSIGN_OR_RETURN(Ports outputs, ReadOutputs(launch));
  const Mounts& mounts = launch.supplied.mounts;
  for (auto& [name, artifacts] : outputs.artifacts) {
    for (Artifact& artifact : artifacts.items) {
      if (MountThatHolds(mounts, artifact.uri) == nullptr) continue;
      Ports moved;
      moved.artifacts[name].items = {artifact};
      PENSTOCK_RETURN_IF_ERROR(
          SettleMovedOutputs(mounts, launch.folder, moved));
      artifact = moved.artifacts[name].items.front();
    }
  }
  return outputs;
}

}  // namespace

ProcessTasks::ProcessTasks(const RunContext& run,
                           const Environment& environment, Keepers& keepers,
                           Digests& digests, CodeVersions& versions)
    : run_(run),
      environment_(environment),
      keepers_(keepers),
      digests_(digests),
      versions_(versions),
      programs_(digests, versions),
      pythons_(run, environment, keepers) {}

absl::StatusOr<Provenance> ProcessTasks::Identify(Launch& launch,
                                                  const Placement& place) {
  Provenance provenance{.variables = environment_.Digests(
                            launch.component->container->environment),
                        .supplied = launch.supplied.key_parts};
  if (place.kind == Placement::Kind::kProgram) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto pinned, programs_.Find(place.program));
    provenance.program = absl::StrCat(
        Shortened(place.program, run_.working_directory), ":", pinned.state);
    return provenance;
  }
  // The program's content is among what the task is seen to use.
  if (launch.record.command.empty()) return Invalid("its command is empty");
  PENSTOCK_ASSIGN_OR_RETURN(provenance.program,
                            FindProgram(launch.record.command.front()));
  launch.program_file = provenance.program;
  return provenance;
}

absl::StatusOr<Ports> ProcessTasks::Run(const Launch& launch,
                                        const Placement& place,
                                        Footprint& footprint,
                                        std::function<Footprint()>& rest) {
  std::string program;
  if (place.kind == Placement::Kind::kProgram) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto pinned, programs_.Find(place.program));
    program = pinned.file;
    if (pinned.was_replaced)
      footprint.obstacle = "its program was rebuilt during the run";
  }
  if (!launch.is_observed) footprint.unobserved = "observing is off for it";
  Manner manner{.observed = launch.is_observed,
                .with_copies = !launch.is_observed};
  while (true) {
    InputCopies copies;
    std::vector<std::string> command = launch.record.command;
    if (manner.with_copies) {
      PENSTOCK_ASSIGN_OR_RETURN(command, copies.Make(launch, run_));
    }
    if (!manner.observed && launch.checkpoint && launch.checkpoint->history) {
      launch.checkpoint->history->Note({.unobserved = footprint.unobserved});
    }
    const Manner tried = manner;
    const absl::Status status =
        manner.observed
            ? RunObserved(launch, place, program, std::move(command), manner,
                          footprint, rest)
            : RunCommand(launch, place, program, std::move(command), nullptr);
    if (manner == tried) {
      PENSTOCK_RETURN_IF_ERROR(status);
      return ReadOutputsPastMounts(launch);
    }
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::ForceRemove(launch.folder));
    PENSTOCK_RETURN_IF_ERROR(PrepareFolder(launch));
  }
}

absl::Status ProcessTasks::RunObserved(const Launch& launch,
                                       const Placement& place,
                                       const std::string& program,
                                       std::vector<std::string> command,
                                       Manner& manner, Footprint& footprint,
                                       std::function<Footprint()>& rest) {
  const auto observer = std::make_shared<Observer>(
      TaskToObserve(launch, run_), digests_, versions_,
      [&launch] { return launch.stop.requests() > 1; });
  const absl::Status exit =
      RunCommand(launch, place, program, std::move(command), observer.get());
  if (absl::IsUnimplemented(exit)) {
    footprint.unobserved = exit.message();
    manner = {.observed = false, .with_copies = true};
    return exit;
  }

  if (!exit.ok()) observer->TellCheckpoint();

  // A task that observing has hindered starts again, if nobody could tell.
  using Hindrance = Observer::Hindrance;
  const Hindrance hindrance = observer->HindranceTo(exit);
  const bool has_remedy =
      hindrance == Hindrance::kSignal ||
      (hindrance == Hindrance::kRefusal && !manner.with_copies);
  const bool starts_again = has_remedy && launch.stop.requests() == 0 &&
                            !absl::IsDeadlineExceeded(exit) &&
                            !observer->HasLeftTraces() &&
                            !launch.supplied.has_claim();
  const absl::Status status = observer->Verdict(exit);
  if (starts_again) {
    manner = {.observed = hindrance != Hindrance::kSignal, .with_copies = true};
    if (!manner.observed)
      footprint.unobserved = "its signals interrupt held system calls";
    std::ofstream(launch.record.log, std::ios::app)
        << "penstock: starting the task again, "
        << (manner.observed ? "with copies of its inputs" : "unobserved")
        << "\n";
  }
  if (launch.may_be_reused && status.ok()) {
    rest = [observer] { return observer->Close(); };
  } else if (launch.may_be_reused && (starts_again || launch.may_be_retried)) {
    // The next start could change what this one saw.
    footprint.Add(observer->Close());
  }
  return status;
}

absl::Status ProcessTasks::RunCommand(const Launch& launch,
                                      const Placement& place,
                                      std::string program,
                                      std::vector<std::string> command,
                                      Observer* observer) {
  Variables variables = launch.supplied.variables;
  variables.insert(launch.environment.begin(), launch.environment.end());
  const std::string tag =
      absl::StrCat(TagOfRun(run_.tasks_folder), launch.id, ".");
  variables[kTagVariable] = tag;
  if (launch.gpus) ShowOnlyDevices(*launch.gpus, variables);
  std::string input_file;
  // No output's file can have this name.
  const std::string own_python = launch.folder + "/python~";
  const absl::Cleanup remove_python = [&] {
    penstock::internal::ForceRemove(own_python).IgnoreError();
  };
  if (place.kind == Placement::Kind::kProgram) {
    command.front() = place.program;
    PENSTOCK_ASSIGN_OR_RETURN(input_file, MoveLongInputToFile(launch, command));
  } else {
    PENSTOCK_RETURN_IF_ERROR(pythons_.Adapt(command, variables, own_python,
                                            launch.record.log, launch.stop));
    if (!command.empty() && command.front() == launch.record.command.front())
      program = launch.program_file;
  }
  const ProcessSpec process{.command = std::move(command),
                            .program = program,
                            .environment = environment_.ForTask(variables),
                            .log = launch.record.log,
                            .timeout = launch.component->container->timeout,
                            .owns_descendants = true,
                            .usage = &launch.usage,
                            .mounts = PlanMounts(launch.supplied.mounts,
                                                 launch.supplied.private_folder,
                                                 run_.working_directory)};
  const absl::Status status =
      launch.run_in_foreground ? launch.run_in_foreground(process)
                               : keepers_.Run(process, launch.stop, observer);
  if (!input_file.empty()) std::remove(input_file.c_str());
  if (absl::IsDataLoss(status)) KillTagged(tag);
  return status;
}

}  // namespace penstock::runner::internal

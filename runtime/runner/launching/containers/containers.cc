#include "penstock/runtime/runner/launching/containers/containers.h"

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/quantity.h"
#include "penstock/runtime/runner/launching/containers/engine.h"
#include "penstock/runtime/runner/launching/containers/inputs.h"
#include "penstock/runtime/runner/launching/containers/mounts.h"
#include "penstock/runtime/runner/launching/containers/network.h"
#include "penstock/runtime/runner/launching/containers/outputs.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

// While a task's container may exist, the task has a scratch folder, in this
// folder of its run. Should the runner die, that tells a resumed run what to
// check, and has the marks of the workspace's links.
constexpr char kScratchFolders[] = "/containers";
constexpr char kMarksFile[] = "/marks";

absl::StatusOr<std::optional<double>> ParseLimit(std::string_view what,
                                                 const std::string& text) {
  if (text.empty()) return std::nullopt;
  const std::optional<double> limit = ir::ParseQuantity(text);
  if (!limit) {
    return Invalid("its ", what, " limit, ", Quoted(text),
                   ", is not a quantity such as 500m or 2Gi");
  }
  // As in Kubernetes, 0 is no limit.
  return *limit > 0 ? limit : std::nullopt;
}

// Returns a container with a new name, and as yet no image or mounts.
absl::StatusOr<ContainerSpec> ContainerFor(const Launch& launch,
                                           const RunContext& run) {
  ContainerSpec spec{
      .name = absl::StrCat("penstock-", run.id, "-",
                           absl::Hex(std::random_device()(), absl::kZeroPad8)),
      .run = run.id,
      .replaces_entrypoint = launch.component->container->replaces_entrypoint,
      .command = launch.record.command,
      .environment = launch.environment};
  for (const auto& [name, value] : launch.supplied.variables)
    spec.environment[name] = value;
  spec.is_in_foreground = launch.run_in_foreground != nullptr;
  if (launch.image.empty()) return Invalid("its image is empty");
  if (spec.replaces_entrypoint && spec.command.empty()) {
    return Invalid("its command is empty");
  }
  PENSTOCK_ASSIGN_OR_RETURN(spec.cores, ParseLimit("CPU", launch.cpu_limit));
  PENSTOCK_ASSIGN_OR_RETURN(spec.memory_bytes,
                            ParseLimit("memory", launch.memory_limit));
  if (launch.gpus) {
    spec.gpus = *launch.gpus;
    // CUDA's images set this to "all", which NVIDIA's runtime would obey.
    spec.environment["NVIDIA_VISIBLE_DEVICES"] =
        spec.gpus.empty() ? "void" : absl::StrJoin(spec.gpus, ",");
  }
  return spec;
}

void ReportNetwork(const std::string& counters, Footprint& footprint) {
  const std::optional<bool> used =
      UsedNetwork(penstock::internal::ReadFile(counters).value_or(""));
  if (!used) {
    footprint.unobserved =
        "a container's use of the network can be seen only if a local Podman "
        "gives it a network of its own";
  } else if (*used) {
    footprint.network = "the network";
  }
}

}  // namespace

struct Containers::State {
  State(std::string choice, const RunContext& run,
        const Environment& environment, Keepers& keepers)
      : choice(std::move(choice)),
        run(run),
        environment(environment),
        keepers(keepers) {}

  absl::StatusOr<std::string> LookUpOrPull(const std::string& image,
                                           Stopper& stop) const {
    absl::StatusOr<std::string> id = engine->ImageId(image, stop);
    if (id.ok()) return id;
    const std::string missing =
        absl::StrCat("image ", Quoted(image), " is not on this machine");
    if (run.dry_run) return Invalid(missing);
    if (const absl::Status pull = engine->Pull(image, stop); !pull.ok()) {
      return Invalid(missing, ", and the pull failed: ", pull.message());
    }
    return engine->ImageId(image, stop);
  }

  // Runs a container and removes it. `is_gone` says whether that worked.
  absl::Status RunToEnd(const Launch& launch, const ContainerSpec& container,
                        ProcessSpec process, bool& is_gone) const {
    process.log = launch.record.log;
    process.timeout = launch.component->container->timeout;
    const absl::Status status = launch.run_in_foreground
                                    ? launch.run_in_foreground(process)
                                    : keepers.Run(process, launch.stop);
    // The end of the engine's client is not the end of the container.
    const absl::Status removal =
        status.ok() ? status : engine->Remove(container.name);
    is_gone = removal.ok();
    if (!is_gone) {
      return absl::UnknownError(
          absl::StrCat(status.message(), "; container ", container.name,
                       " could not be removed: ", removal.message()));
    }
    if (launch.stop.requests() > 0) {
      return absl::CancelledError("it was stopped");
    }
    if (status == ExitStatus(125)) {
      return absl::UnknownError(
          absl::StrCat(status.message(), ", which ", engine->program(),
                       " gives when it cannot run a container"));
    }
    if (status == ExitStatus(137) && container.memory_bytes) {
      return absl::UnknownError(absl::StrCat(
          status.message(),
          ": it was killed, perhaps for passing its memory limit of ",
          launch.memory_limit));
    }
    return status;
  }

  // Notes what a container is given, and the links that the workspace has then.
  absl::StatusOr<std::set<std::string>> EnterWorkspace(const Mounts& mounts) {
    const std::lock_guard lock(workspace_mutex);
    for (const auto& [target, mount] : mounts) {
      if (mount.kind == Mount::Kind::kWorkspace) {
        given[target] = given[mount.source] = mount;
      }
    }
    for (const auto& [target, mount] : mounts) {
      // These do not last, so no link may lead to them.
      if (mount.kind == Mount::Kind::kCopy ||
          mount.kind == Mount::Kind::kCheckpoint ||
          mount.kind == Mount::Kind::kClaim)
        continue;
      for (const std::string& path : {target, mount.source}) {
        // A mount within the workspace would hide a link at its place.
        const Mounts::value_type* holder = MountThatHolds(given, path);
        if (holder == nullptr ||
            holder->second.kind != Mount::Kind::kWorkspace) {
          given[path] = mount;
        }
      }
    }
    return MarkWorkspaceLinks(given, run.workspace);
  }

  absl::Status LeaveWorkspace(const std::set<std::string>& marks) {
    const std::lock_guard lock(workspace_mutex);
    return SettleWorkspaceLinks(given, run.workspace, marks);
  }

  const std::string choice;
  const RunContext& run;
  const Environment& environment;
  Keepers& keepers;

  std::once_flag engine_sought;
  absl::StatusOr<ContainerEngine> engine;

  std::mutex images_mutex;
  std::condition_variable image_settled;
  // An entry has no value while some task's thread is getting that image.
  std::map<std::string, std::optional<absl::StatusOr<std::string>>> images;

  std::mutex workspace_mutex;
  // What any container has been given. Containers share the workspace, so a
  // link there may lead to the files of another than the one that has just
  // ended.
  Mounts given;
};

Containers::Containers(std::string engine, const RunContext& run,
                       const Environment& environment, Keepers& keepers)
    : state_(std::make_unique<State>(std::move(engine), run, environment,
                                     keepers)) {}

Containers::~Containers() = default;

absl::Status Containers::FindEngine() {
  std::call_once(state_->engine_sought, [&] {
    state_->engine = ContainerEngine::Find(state_->choice, state_->environment,
                                           state_->keepers);
  });
  return state_->engine.status();
}

absl::Status Containers::RemoveLeftovers() {
  namespace fs = std::filesystem;
  const RunContext& run = state_->run;
  std::error_code error;
  fs::directory_iterator scratch(run.folder + kScratchFolders, error);
  const bool is_engine_in_use = state_->engine.ok();
  if ((is_engine_in_use || scratch != fs::directory_iterator()) &&
      FindEngine().ok()) {
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::At(
        "cannot remove the containers that this run left",
        state_->engine->RemoveAllOf(run.id)));
  }
  for (; scratch != fs::directory_iterator(); scratch.increment(error)) {
    const std::string path = scratch->path();
    const std::string folder = run.tasks_folder / scratch->path().filename();
    const Mounts mounts = WritableMounts(run, folder);
    // Those attempts have failed already, so a removed link is no news.
    if (const auto marks = penstock::internal::ReadFile(path + kMarksFile);
        marks.ok()) {
      SettleOutputLinks(mounts, folder, path).IgnoreError();
      SettleWorkspaceLinks(mounts, run.workspace, absl::StrSplit(*marks, '\n'))
          .IgnoreError();
    }
    penstock::internal::ForceRemove(path).IgnoreError();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Containers::ImageId(const std::string& image,
                                                Stopper& stop) {
  PENSTOCK_RETURN_IF_ERROR(FindEngine());
  const absl::Status stopped = absl::CancelledError("it was stopped");
  std::unique_lock lock(state_->images_mutex);
  while (true) {
    const auto [entry, is_new] = state_->images.try_emplace(image);
    if (is_new) break;
    if (const auto& known = entry->second) return *known;
    if (stop.requests() > 0) return stopped;
    state_->image_settled.wait_for(lock, std::chrono::milliseconds(50));
  }
  lock.unlock();
  absl::StatusOr<std::string> id = state_->LookUpOrPull(image, stop);
  lock.lock();
  state_->image_settled.notify_all();
  if (!id.ok() && stop.requests() > 0) {
    // Another task that needs the image takes over.
    state_->images.erase(image);
    return stopped;
  }
  state_->images[image] = id;
  return id;
}

absl::StatusOr<Ports> Containers::Run(const Launch& launch,
                                      Footprint& footprint) {
  namespace fs = std::filesystem;
  const RunContext& run = state_->run;
  PENSTOCK_RETURN_IF_ERROR(FindEngine());
  PENSTOCK_ASSIGN_OR_RETURN(ContainerSpec container, ContainerFor(launch, run));
  if (launch.record.attempts > 1) {
    // A retry tries a failed pull again.
    const std::lock_guard lock(state_->images_mutex);
    const auto found = state_->images.find(launch.image);
    if (found != state_->images.end() && found->second &&
        !found->second->ok()) {
      state_->images.erase(found);
    }
  }
  // A tag may move during the run, but an ID does not.
  const absl::StatusOr<std::string> image = ImageId(launch.image, launch.stop);
  if (absl::IsCancelled(image.status())) return image.status();
  if (!image.ok()) {
    std::ofstream(launch.record.log, std::ios::app)
        << image.status().message() << "\n";
    return absl::UnavailableError(
        absl::StrCat(state_->engine->program(),
                     " cannot run a container: ", image.status().message()));
  }
  container.image = *image;

  const std::string scratch =
      (run.folder + kScratchFolders) / fs::path(launch.folder).filename();
  std::error_code error;
  penstock::internal::ForceRemove(scratch).IgnoreError();
  fs::create_directories(scratch, error);
  if (!error) fs::permissions(scratch, fs::perms::owner_all, error);
  if (error) {
    return absl::ErrnoToStatus(error.value(), "cannot create " + scratch);
  }
  bool is_gone = true;
  const absl::Cleanup remove_scratch = [&] {
    if (is_gone) penstock::internal::ForceRemove(scratch).IgnoreError();
  };
  PENSTOCK_ASSIGN_OR_RETURN(container.mounts, MountsFor(launch, run, scratch));
  PENSTOCK_ASSIGN_OR_RETURN(const std::set<std::string> marks,
                            state_->EnterWorkspace(container.mounts));
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(
      scratch + kMarksFile, absl::StrJoin(marks, "\n")));
  const std::string counters = scratch + "/counters";
  // The values of secrets must not pass through the root.
  const std::string& apart = launch.supplied.private_folder;
  PENSTOCK_ASSIGN_OR_RETURN(
      ProcessSpec process,
      state_->engine->ProcessFor(container, apart.empty() ? scratch : apart,
                                 counters));

  absl::Status status =
      state_->RunToEnd(launch, container, std::move(process), is_gone);
  // A container that failed may have left links too. Those in the workspace
  // come last, since its outputs may lead through them.
  status.Update(SettleOutputLinks(container.mounts, launch.folder, scratch));
  absl::StatusOr<Ports> outputs = status.ok() ? ReadOutputs(launch) : status;
  status.Update(outputs.status());
  if (status.ok()) {
    status = SettleMovedOutputs(container.mounts, launch.folder, *outputs);
  }
  status.Update(state_->LeaveWorkspace(marks));
  PENSTOCK_RETURN_IF_ERROR(status);
  ReportNetwork(counters, footprint);
  return outputs;
}

}  // namespace penstock::runner::internal

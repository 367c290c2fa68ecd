#include "penstock/runtime/runner/launching/containers/containers.h"

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/containers/container_engine.h"
#include "penstock/runtime/runner/launching/containers/container_launch.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {

struct Containers::State {
  const std::string choice;
  const RunContext& run;
  const Environment& environment;
  Keepers& keepers;
  std::recursive_mutex mutex;
  std::optional<absl::StatusOr<ContainerEngine>> engine;
  std::map<std::string, absl::StatusOr<std::string>> image_ids;
};

Containers::Containers(std::string engine, const RunContext& run,
                       const Environment& environment, Keepers& keepers)
    : state_(new State{std::move(engine), run, environment, keepers}) {}

Containers::~Containers() = default;

absl::Status Containers::FindEngine() {
  const std::lock_guard lock(state_->mutex);
  if (!state_->engine) {
    state_->engine.emplace(ContainerEngine::Find(
        state_->choice,
        [this](std::vector<std::string> command, absl::Duration timeout) {
          Stopper stop;
          return state_->keepers.OutputOf(
              {.command = std::move(command),
               .environment = state_->environment.ForTool(),
               .timeout = timeout},
              stop);
        }));
  }
  return state_->engine->status();
}

absl::StatusOr<std::string> Containers::ImageId(const std::string& image,
                                                Stopper& stop) {
  PENSTOCK_RETURN_IF_ERROR(FindEngine());
  const ContainerEngine& engine = **state_->engine;
  const std::lock_guard lock(state_->mutex);
  const auto [entry, is_new] = state_->image_ids.try_emplace(image);
  absl::StatusOr<std::string>& id = entry->second;
  if (!is_new) return id;
  id = engine.ImageId(image);
  if (!id.ok() && !state_->run.dry_run &&
      state_->keepers
          .Run({.command = engine.PullCommand(image),
                .environment = state_->environment.ForTool()},
               stop)
          .ok()) {
    id = engine.ImageId(image);
  }
  if (!id.ok())
    id = Invalid("image ", Quoted(image), " is not on this machine");
  return id;
}

absl::StatusOr<Ports> Containers::Run(const Launch& launch,
                                      Footprint& footprint) {
  PENSTOCK_RETURN_IF_ERROR(FindEngine());
  const ContainerEngine& engine = **state_->engine;
  PENSTOCK_ASSIGN_OR_RETURN(ContainerSpec spec,
                            ContainerFor(launch, state_->run));
  // If there is no such image, the engine says why in the task's log.
  spec.image = ImageId(launch.image, launch.stop).value_or(launch.image);
  footprint.unobserved = "its container's use of the network cannot be seen";
  const std::vector<std::string> variables = state_->environment.ForTool();
  const absl::Status status =
      state_->keepers.Run({.command = engine.RunCommand(spec),
                           .environment = variables,
                           .log = launch.record.log,
                           .timeout = launch.component->container->timeout,
                           .clean_up = engine.RemoveCommand(spec.name)},
                          launch.stop);
  if (!status.ok() || launch.stop.requests() > 0) {
    // The end of the engine's client is not the end of the container.
    Stopper never;
    PENSTOCK_RETURN_IF_ERROR(
        state_->keepers.Run({.command = engine.RemoveCommand(spec.name),
                             .environment = variables,
                             .timeout = absl::Minutes(1)},
                            never));
  }
  if (status == ExitStatus(125)) {
    return absl::UnknownError(
        absl::StrCat(status.message(), ", which ", engine.program(),
                     " gives when it cannot run a container"));
  }
  if (status == ExitStatus(137) && spec.memory_bytes) {
    return absl::UnknownError(absl::StrCat(
        status.message(),
        ": it was killed, perhaps for passing its memory limit of ",
        launch.memory_limit));
  }
  PENSTOCK_RETURN_IF_ERROR(status);
  PENSTOCK_ASSIGN_OR_RETURN(Ports outputs, ReadOutputs(launch));
  PENSTOCK_RETURN_IF_ERROR(CheckOutputsOutlive(spec, outputs));
  return outputs;
}

}  // namespace penstock::runner::internal

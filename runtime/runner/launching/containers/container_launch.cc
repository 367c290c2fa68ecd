#include "penstock/runtime/runner/launching/containers/container_launch.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/quantity.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Where a cluster has the workspace.
constexpr char kClusterWorkspace[] = "/kfp-workspace";

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

absl::StatusOr<std::optional<double>> Limit(std::string_view what,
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

}  // namespace

absl::StatusOr<ContainerSpec> ContainerFor(const Launch& launch,
                                           const RunContext& run) {
  if (launch.image.empty()) return Invalid("its image is empty");
  ContainerSpec spec{
      .name = absl::StrCat("penstock-", run.id, "-",
                           absl::Hex(std::random_device()(), absl::kZeroPad8)),
      .image = launch.image,
      .replaces_entrypoint = launch.component->container->replaces_entrypoint,
      .command = launch.record.command,
      .environment = launch.environment};
  if (spec.replaces_entrypoint && spec.command.empty()) {
    return Invalid("its command is empty");
  }
  PENSTOCK_ASSIGN_OR_RETURN(spec.cores, Limit("CPU", launch.cpu_limit));
  PENSTOCK_ASSIGN_OR_RETURN(spec.memory_bytes,
                            Limit("memory", launch.memory_limit));

  for (const auto& [name, artifacts] : launch.record.inputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      // Its producer need not have written it.
      if (IsRemote(artifact.uri) || !Exists(artifact.uri)) continue;
      spec.mounts[artifact.uri] = {artifact.uri};
    }
  }
  spec.mounts[run.workspace] = {run.workspace, true};
  spec.mounts[kClusterWorkspace] = {run.workspace, true};
  if (Exists(launch.folder)) spec.mounts[launch.folder] = {launch.folder, true};
  return spec;
}

absl::Status CheckOutputsOutlive(const ContainerSpec& container,
                                 const Ports& outputs) {
  for (const auto& [name, artifacts] : outputs.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      const auto holds_it = [&](const auto& entry) {
        const auto& [target, mount] = entry;
        return target == mount.source &&
               (artifact.uri + "/").starts_with(target + "/");
      };
      if (IsRemote(artifact.uri) ||
          std::ranges::any_of(container.mounts, holds_it)) {
        continue;
      }
      return Invalid("output ", Quoted(name), " was moved to ", artifact.uri,
                     ", which only its container had; write it to the path "
                     "that the task is given");
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal

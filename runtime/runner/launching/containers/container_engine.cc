#include "penstock/runtime/runner/launching/containers/container_engine.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A daemon that hangs must not hang the run.
constexpr absl::Duration kQueryTimeout = absl::Seconds(30);

// --mount takes a row of CSV. Unlike --volume, that can hold any path.
std::string MountOption(const std::string& target, const Mount& mount) {
  const auto field = [](std::string_view key, const std::string& path) {
    return absl::StrCat(",\"", key, "=",
                        absl::StrReplaceAll(path, {{"\"", "\"\""}}), "\"");
  };
  return absl::StrCat("--mount=type=bind", field("source", mount.source),
                      field("target", target),
                      mount.writable ? "" : ",readonly");
}

}  // namespace

absl::StatusOr<ContainerEngine> ContainerEngine::Find(std::string choice,
                                                      OutputOf output_of) {
  const char* preset = std::getenv("PENSTOCK_ENGINE");
  if (choice.empty() && preset != nullptr) choice = preset;
  if (choice == "none") return absl::UnavailableError("the engine is 'none'");
  std::vector<std::string> programs = {"podman", "docker"};
  if (!choice.empty()) programs = {choice};

  std::vector<std::string> faults;
  for (const std::string& program : programs) {
    // This fails for a client that has no daemon.
    const absl::StatusOr<std::string> info =
        output_of({program, "info"}, kQueryTimeout);
    if (!info.ok()) {
      faults.push_back(absl::StrCat(program, ": ", info.status().message()));
      continue;
    }
    ContainerEngine engine;
    engine.output_of_ = output_of;
    engine.program_ = program;
    // Podman is often installed under the name docker.
    engine.is_podman_ = absl::StrContains(*info, "buildahVersion:");
    engine.is_rootless_ = absl::StrContains(
        *info, engine.is_podman_ ? " rootless: true\n" : " rootless\n");
    return engine;
  }
  return absl::UnavailableError(absl::StrJoin(faults, "; "));
}

absl::StatusOr<std::string> ContainerEngine::ImageId(
    const std::string& image) const {
  PENSTOCK_ASSIGN_OR_RETURN(std::string id,
                            output_of_({program_, "image", "inspect",
                                        "--format={{.Id}}", "--", image},
                                       kQueryTimeout));
  absl::StripAsciiWhitespace(&id);
  if (id.empty()) return absl::UnknownError("it printed no digest");
  return id.starts_with("sha256:") ? id : "sha256:" + id;
}

std::vector<std::string> ContainerEngine::PullCommand(
    const std::string& image) const {
  return {program_, "pull", "--quiet", "--", image};
}

std::vector<std::string> ContainerEngine::RunCommand(
    const ContainerSpec& spec) const {
  // The other way past SELinux is to relabel the user's files.
  std::vector<std::string> words = {program_, "run", "--rm",
                                    "--name=" + spec.name,
                                    "--security-opt=label=disable"};
  // Outputs must belong to the user, who is root in a rootless container.
  if (is_rootless_ || geteuid() == 0) {
    words.emplace_back("--user=0:0");
  } else {
    words.push_back(absl::StrCat("--user=", geteuid(), ":", getegid()));
    // The image has no home for this user, and pip needs one.
    if (!spec.environment.contains("HOME")) {
      words.emplace_back("--env=HOME=/tmp");
    }
  }
  for (const auto& [name, value] : spec.environment) {
    words.push_back(absl::StrCat("--env=", name, "=", value));
  }
  for (const auto& [target, mount] : spec.mounts) {
    words.push_back(MountOption(target, mount));
  }
  if (spec.cores) {
    // Engines refuse a limit outside this range.
    const auto most = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
    words.push_back(
        absl::StrFormat("--cpus=%.3f", std::clamp(*spec.cores, 0.01, most)));
  }
  if (spec.memory_bytes) {
    words.push_back(absl::StrFormat("--memory=%.0f", *spec.memory_bytes));
    // A pod has no swap.
    words.push_back(absl::StrFormat("--memory-swap=%.0f", *spec.memory_bytes));
  }
  auto arguments = spec.command.begin();
  if (spec.replaces_entrypoint && !spec.command.empty()) {
    const std::string& first = *arguments++;
    // Podman would take a program whose name looks like JSON for a list.
    words.push_back("--entrypoint=" +
                    (is_podman_
                         ? ir::ParameterText(nlohmann::json::array({first}))
                         : first));
  }
  words.insert(words.end(), {"--", spec.image});
  words.insert(words.end(), arguments, spec.command.end());
  return words;
}

std::vector<std::string> ContainerEngine::RemoveCommand(
    const std::string& name) const {
  if (!is_podman_) return {program_, "rm", "--force", "--volumes", name};
  return {program_, "rm", "--force", "--volumes", "--ignore", "--time=0", name};
}

}  // namespace penstock::runner::internal

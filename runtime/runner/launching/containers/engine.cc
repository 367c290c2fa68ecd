#include "penstock/runtime/runner/launching/containers/engine.h"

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
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A daemon that hangs must not hang the run.
constexpr absl::Duration kEngineTimeout = absl::Minutes(1);

constexpr char kRunLabel[] = "penstock.run=";

// The whole life of a container is one process, so that there is no moment at
// which the container exists and no keeper would remove it.
//
// `init` makes the network namespace before the command starts. It has a
// session of its own, since Podman loses track of its helpers if it is killed
// just then. Open files keep that namespace's counters readable after the
// container has gone. The check of mountinfo fails if the PID is one of another
// machine or of a sandbox. The script's variables start with "_", so as not to
// replace those of a task.
constexpr char kLifeScript[] = R"sh(
_engine=$1 _kind=$2 _name=$3 _variables=$4 _counters=$5 _stopped= _watched=
shift 5
trap '_stopped=1' TERM
_id=$("$_engine" create --env-file=/dev/stdin "$@" <"$_variables")
_status=$?
command -p rm -f -- "$_variables"
[ $_status = 0 ] || exit 125
if [ "$_kind" = podman ] &&
  command -p setsid "$_engine" init "$_name" >/dev/null 2>&1; then
  set -- $("$_engine" inspect --type=container \
    --format='/proc/{{.State.Pid}} {{.HostConfig.NetworkMode}}' "$_name")
  case $2 in none | bridge | private | slirp4netns* | pasta*)
    if command -p grep -qsF -e "$_id" "$1/mountinfo"; then
      exec 3<"$1/net/snmp" 4<"$1/net/dev" 5</dev/null
      [ -e "$1/net/snmp6" ] && exec 5<"$1/net/snmp6"
      _watched=1
    fi
  esac
fi
[ "$_stopped" ] && exit 143
"$_engine" start --attach "$_name" 3<&- 4<&- 5<&-
_status=$?
[ $_status = 0 ] || exit $_status
"$_engine" rm --force --volumes "$_name" >/dev/null 3<&- 4<&- 5<&- || exit 125
[ "$_watched" ] && { command -p cat <&3 && command -p cat <&5 &&
  command -p cat <&4; } >"$_counters"
exit 0
)sh";

// This takes the same arguments. The engine is given a terminal only if both
// its input and its output are one, since it would otherwise alter or merge
// streams.
constexpr char kForegroundScript[] = R"sh(
_engine=$1 _variables=$4 _terminal=
shift 5
[ -t 0 ] && [ -t 1 ] && _terminal=--tty
exec 3<"$_variables"
command -p rm -f -- "$_variables"
exec "$_engine" run --rm --interactive $_terminal --env-file=/dev/fd/3 "$@"
)sh";

// An engine that was killed in the middle of its work may need a second try.
// Docker's daemon goes on creating a container after its client has died, so
// there a container that is not found is looked for again.
constexpr char kRemoveScript[] = R"sh(
_engine=$1 _kind=$2 _name=$3
for _pause in 0.2 1 0; do
  if [ "$_kind" = podman ]; then
    "$_engine" rm --force --volumes --ignore --time=0 "$_name" && exit
  else
    [ "$("$_engine" rm --force --volumes "$_name")" ] && exit
  fi
  command -p sleep $_pause
done
_left=$("$_engine" ps --all --quiet --filter="name=$_name") && [ -z "$_left" ]
)sh";

// --mount takes a row of CSV. Unlike --volume, that can hold any path.
std::string MountOption(const std::string& target, const Mount& mount) {
  const auto field = [](std::string_view key, const std::string& path) {
    return absl::StrCat(",\"", key, "=",
                        absl::StrReplaceAll(path, {{"\"", "\"\""}}), "\"");
  };
  return absl::StrCat("--mount=type=bind", field("source", mount.source),
                      field("target", target),
                      mount.is_writable() ? "" : ",readonly");
}

// Whether the engines read a variable back unchanged from a line of --env-file.
bool FitsEnvFile(const std::string& name, const std::string& value) {
  constexpr size_t kLongestLine = 60'000;
  return name.size() + value.size() < kLongestLine && !name.starts_with('#') &&
         name.find_first_of(" \t\r\n") == std::string::npos &&
         value.find_first_of("\r\n") == std::string::npos;
}

// Whether a variable in the engine's own environment would change what the
// engine, or the shell that starts it, does on the host.
bool SteersEngine(const std::string& name) {
  const auto is_it = [&](std::string_view pattern) {
    return pattern.ends_with('_') ? name.starts_with(pattern) : name == pattern;
  };
  static constexpr std::string_view kPatterns[] = {"BASH_",
                                                   "BASHOPTS",
                                                   "BUILDAH_",
                                                   "CONMON_",
                                                   "CONTAINERS_",
                                                   "CONTAINER_",
                                                   "DBUS_",
                                                   "DOCKER_CERT_PATH",
                                                   "DOCKER_CONFIG",
                                                   "DOCKER_CONTEXT",
                                                   "DOCKER_HOST",
                                                   "ENV",
                                                   "GCONV_PATH",
                                                   "GLIBC_",
                                                   "GODEBUG",
                                                   "HOME",
                                                   "IFS",
                                                   "LD_",
                                                   "NETAVARK_",
                                                   "PATH",
                                                   "PODMAN_",
                                                   "PS4",
                                                   "REGISTRY_AUTH_FILE",
                                                   "SHELLOPTS",
                                                   "STORAGE_DRIVER",
                                                   "STORAGE_OPTS",
                                                   "TMPDIR",
                                                   "XDG_",
                                                   "_CONTAINERS_"};
  // A shell drops other names, and Podman takes NAME* for a pattern.
  const bool is_identifier = std::ranges::all_of(
      name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  return !is_identifier || std::ranges::any_of(kPatterns, is_it);
}

// Docker adds the proxies of the user's config.json, unless a variable is named
// on its command line. One that is named and has no value is unset.
void WithholdProxies(const Variables& own, ProcessSpec& process) {
  for (const char* kind : {"http", "https", "ftp", "all", "no"}) {
    const std::string lower = absl::StrCat(kind, "_proxy");
    for (const std::string& name : {lower, absl::AsciiStrToUpper(lower)}) {
      if (own.contains(name)) continue;
      process.command.push_back("--env=" + name);
      std::erase_if(process.environment, [&](const std::string& variable) {
        return variable.starts_with(name + "=");
      });
    }
  }
}

}  // namespace

absl::StatusOr<ContainerEngine> ContainerEngine::Find(
    std::string choice, const Environment& environment, Keepers& keepers) {
  const char* preset = std::getenv("PENSTOCK_ENGINE");
  if (choice.empty() && preset != nullptr) choice = preset;
  if (choice == "none") return absl::UnavailableError("the engine is 'none'");
  std::vector<std::string> programs = {"podman", "docker"};
  if (!choice.empty()) programs = {choice};

  // This comes before a resumed run has waited for its earlier keepers. So
  // these lock no folder, or the run would wait for itself.
  Keepers early_keepers("");
  std::vector<std::string> faults;
  for (const std::string& program : programs) {
    ContainerEngine engine(environment, early_keepers);
    engine.program_ = program;
    // This fails for a client that has no daemon.
    Stopper never;
    const absl::StatusOr<std::string> info = engine.Ask({"info"}, never);
    if (!info.ok()) {
      faults.push_back(absl::StrCat(program, ": ", info.status().message()));
      continue;
    }
    engine.keepers_ = &keepers;
    // Podman is often installed under the name docker.
    engine.is_podman_ = absl::StrContains(*info, "buildahVersion:");
    engine.is_remote_ = absl::StrContains(*info, " serviceIsRemote: true\n");
    engine.is_rootless_ = absl::StrContains(
        *info, engine.is_podman_ ? " rootless: true\n" : " rootless\n");
    return engine;
  }
  return absl::UnavailableError(absl::StrJoin(faults, "; "));
}

absl::StatusOr<std::string> ContainerEngine::Ask(
    std::vector<std::string> arguments, Stopper& stop) const {
  arguments.insert(arguments.begin(), program_);
  return keepers_->OutputOf({.command = std::move(arguments),
                             .environment = environment_->ForTool(),
                             .timeout = kEngineTimeout},
                            stop);
}

absl::StatusOr<std::string> ContainerEngine::ImageId(const std::string& image,
                                                     Stopper& stop) const {
  PENSTOCK_ASSIGN_OR_RETURN(
      std::string id,
      Ask({"image", "inspect", "--format={{.Id}}", "--", image}, stop));
  absl::StripAsciiWhitespace(&id);
  if (id.empty()) return absl::UnknownError("it printed no digest");
  return id.starts_with("sha256:") ? id : "sha256:" + id;
}

absl::Status ContainerEngine::Pull(const std::string& image,
                                   Stopper& stop) const {
  return keepers_
      ->OutputOf({.command = {program_, "pull", "--quiet", "--", image},
                  .environment = environment_->ForTool()},
                 stop)
      .status();
}

std::vector<std::string> ContainerEngine::CreateOptions(
    const ContainerSpec& container) const {
  // The other way past SELinux is to relabel the user's files.
  std::vector<std::string> words = {
      "--name=" + container.name,
      absl::StrCat("--label=", kRunLabel, container.run),
      "--security-opt=label=disable"};
  if (is_podman_) words.emplace_back("--http-proxy=false");
  if (is_podman_ && !is_remote_) words.emplace_back("--env-host=false");
  // Outputs must belong to the user, who is root in a rootless container.
  if (is_rootless_ || geteuid() == 0) {
    words.emplace_back("--user=0:0");
  } else {
    words.push_back(absl::StrCat("--user=", geteuid(), ":", getegid()));
    // The image has no home for this user, and pip needs one.
    if (!container.environment.contains("HOME")) {
      words.emplace_back("--env=HOME=/tmp");
    }
  }
  for (const auto& [target, mount] : container.mounts) {
    words.push_back(MountOption(target, mount));
  }
  if (container.cores) {
    // Engines refuse a limit outside this range.
    const auto most = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
    words.push_back(absl::StrFormat("--cpus=%.3f",
                                    std::clamp(*container.cores, 0.01, most)));
  }
  if (const std::optional<double> bytes = container.memory_bytes) {
    words.push_back(absl::StrFormat("--memory=%.0f", *bytes));
    // A pod has no swap.
    words.push_back(absl::StrFormat("--memory-swap=%.0f", *bytes));
  }
  if (is_podman_) {
    for (const std::string& gpu : container.gpus)
      words.push_back("--device=nvidia.com/gpu=" + gpu);
  } else if (!container.gpus.empty()) {
    // The value is a row of CSV, so a list needs quotes.
    words.push_back(absl::StrCat(
        "--gpus=\"device=", absl::StrJoin(container.gpus, ","), "\""));
  }
  auto arguments = container.command.begin();
  if (container.replaces_entrypoint && !container.command.empty()) {
    const std::string& first = *arguments++;
    // Podman would take a program whose name looks like JSON for a list.
    words.push_back("--entrypoint=" +
                    (is_podman_
                         ? ir::ParameterText(nlohmann::json::array({first}))
                         : first));
  }
  words.insert(words.end(), {"--", container.image});
  words.insert(words.end(), arguments, container.command.end());
  return words;
}

absl::StatusOr<ProcessSpec> ContainerEngine::ProcessFor(
    const ContainerSpec& container, const std::string& scratch,
    const std::string& counters) const {
  const std::string file = scratch + "/variables";
  ProcessSpec process{
      .command = {"/bin/sh", "-c",
                  container.is_in_foreground ? kForegroundScript : kLifeScript,
                  "sh", program_, is_podman_ ? "podman" : "docker",
                  container.name, file, counters},
      .clean_up = RemoveCommand(container.name)};
  // No value goes on the command line, which every user can read. Those that a
  // file cannot hold go through the engine's own environment.
  std::string lines;
  Variables handed_on;
  for (const auto& [name, value] : container.environment) {
    if (FitsEnvFile(name, value)) {
      absl::StrAppend(&lines, name, "=", value, "\n");
    } else if (SteersEngine(name)) {
      return penstock::internal::Invalid(
          "its variable ", Quoted(name), " cannot be passed to a container: ",
          "with that name, its value must be one line of under 60 kB");
    } else {
      handed_on[name] = value;
      process.command.push_back("--env=" + name);
    }
  }
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(file, lines));
  process.environment = environment_->ForTool(handed_on);
  if (!is_podman_) WithholdProxies(container.environment, process);
  for (std::string& word : CreateOptions(container)) {
    process.command.push_back(std::move(word));
  }
  return process;
}

std::vector<std::string> ContainerEngine::RemoveCommand(
    const std::string& name) const {
  return {"/bin/sh", "-c",     kRemoveScript,
          "sh",      program_, is_podman_ ? "podman" : "docker",
          name};
}

absl::Status ContainerEngine::Remove(const std::string& name) const {
  Stopper never;
  return keepers_
      ->OutputOf({.command = RemoveCommand(name),
                  .environment = environment_->ForTool(),
                  .timeout = kEngineTimeout,
                  .clean_up = RemoveCommand(name)},
                 never)
      .status();
}

absl::Status ContainerEngine::RemoveAllOf(const std::string& run) const {
  Stopper never;
  // Containers of the first release have no label, but their names tell too.
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string names,
      Ask({"ps", "--all", "--format={{.Names}}",
           absl::StrCat("--filter=name=penstock-", run, "-")},
          never));
  for (const std::string_view name :
       absl::StrSplit(names, '\n', absl::SkipWhitespace())) {
    PENSTOCK_RETURN_IF_ERROR(Remove(std::string(name)));
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal

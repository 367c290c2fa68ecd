#include "penstock/runtime/runner/supplies/supplies.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/runner/launching/process_mounts.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/supplies/survey.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;
using PartKind = ir::Placeholder::Kind;

// Kubernetes takes a mount path from the root, even if it is relative.
std::string MountTargetOf(const std::string& path) {
  const fs::path normal = (fs::path("/") / path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool IsSameFile(const std::string& one, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool HoldsFiles(const std::string& path) {
  std::error_code error;
  return !fs::is_empty(path, error) && !error;
}

// Whether a command has a placeholder of this kind for `input`. The
// ExecutorInput is one for every input.
bool HasPlaceholder(const std::vector<ir::Placeholder>& command, PartKind kind,
                    const std::string& input) {
  return std::ranges::any_of(command, [&](const ir::Placeholder& part) {
    return (part.kind == kind &&
            (kind == PartKind::kExecutorInput || part.name == input)) ||
           HasPlaceholder(part.items, kind, input) ||
           HasPlaceholder(part.else_items, kind, input);
  });
}

// Whether a command gets the input as JSON, of which it may use only the URI.
bool GetsDescription(const Container& container, const std::string& input) {
  return HasPlaceholder(container.command, PartKind::kExecutorInput, input) ||
         HasPlaceholder(container.command, PartKind::kInputArtifacts, input);
}

// A task may have made a link in the claim, which must not lead a later task to
// other files of this machine.
absl::StatusOr<std::string> PartOfClaim(const std::string& folder,
                                        const std::string& sub_path) {
  std::error_code error;
  std::string path = fs::weakly_canonical(fs::path(folder) / sub_path, error);
  if (!error && !IsWithin(path, folder))
    return Invalid("its sub-path ", Quoted(sub_path), " leads out of it");
  if (!error && !fs::exists(path, error)) fs::create_directories(path, error);
  if (error) {
    return absl::ErrnoToStatus(
        error.value(), "cannot create its sub-path " + Quoted(sub_path));
  }
  return std::string(absl::StripSuffix(path, "/"));
}

// A process would read the volume's file in place of its input.
absl::Status CheckInputsShow(const Ports& inputs, const Mounts& mounts) {
  for (const auto& [target, mount] : mounts) {
    std::error_code ignored;
    const std::string real = fs::weakly_canonical(target, ignored);
    for (const auto& [name, artifacts] : inputs.artifacts) {
      for (const Artifact& artifact : artifacts.items) {
        if (IsRemote(artifact.uri)) continue;
        const std::string path = fs::weakly_canonical(artifact.uri, ignored);
        if (IsWithin(artifact.uri, target) || IsWithin(path, real)) {
          return Invalid("its mount at ", target, " would hide input ",
                         Quoted(name), ", which is ", artifact.uri);
        }
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Supplies>> Supplies::Read(
    const SupplyOptions& options, const Workflow& workflow,
    const RunContext& run, PlacementRules rules,
    std::optional<std::vector<std::string>> inherited) {
  Mistakes mistakes;
  Given given = ReadGiven(options, mistakes);
  PENSTOCK_RETURN_IF_ERROR(ToStatus(mistakes));
  return std::unique_ptr<Supplies>(new Supplies(options, std::move(given),
                                                workflow, run, std::move(rules),
                                                std::move(inherited)));
}

Supplies::Supplies(const SupplyOptions& options, Given given,
                   const Workflow& workflow, const RunContext& run,
                   PlacementRules rules,
                   std::optional<std::vector<std::string>> inherited)
    : on_note_(options.on_note),
      given_(std::move(given)),
      workflow_(workflow),
      run_(run),
      rules_(std::move(rules)),
      inherited_(std::move(inherited)),
      claims_(JoinPath(run.folder, kClaimsFolder)),
      remote_(options.downloader, options.store_endpoint, run) {}

bool Supplies::IsContainer(const Task& task) const {
  const absl::StatusOr<Placement> place =
      Place(*task.component->container, rules_);
  return !place.ok() || place->kind == Placement::Kind::kImage;
}

bool Supplies::IsGiven(const ObjectName& object) const {
  return object.kind == Need::Kind::kClaim ? given_.claims.contains(object.name)
                                           : given_.objects.contains(object);
}

std::string Supplies::DigestOfValue(std::string_view value) {
  const std::lock_guard lock(mutex_);
  if (!key_) key_ = UsersDigestKey(/*may_store=*/!run_.dry_run);
  return KeyedDigest(*key_, value);
}

Variables Supplies::Masks() {
  std::set<std::string> names = given_.source_variables;
  for (const Component& component : workflow_.components) {
    if (!component.container) continue;
    for (const Need& need : component.container->needs) {
      for (const auto& [key, variable] : need.variables) names.insert(variable);
    }
  }
  Variables masks;
  for (const std::string& name : names) {
    if (const char* value = std::getenv(name.c_str()))
      masks[name] = DigestOfValue(value);
  }
  return masks;
}

// Says one thing about each subject.
void Supplies::Note(const std::string& subject, const std::string& sentence) {
  const std::lock_guard lock(mutex_);
  if (noted_.insert(subject).second && on_note_) on_note_(sentence);
}

void Supplies::NoteMissing(const Task& task, const Need& need,
                           const ObjectName& object) {
  if (need.optional) return;
  std::vector<std::string> flags;
  for (const auto& [key, variable] : need.variables) {
    const bool is_inherited =
        !IsContainer(task) && std::getenv(variable.c_str()) != nullptr &&
        (!inherited_ || std::ranges::count(*inherited_, variable) > 0);
    const bool is_passed =
        IsContainer(task) && given_.container_variables.contains(variable);
    if (is_inherited || is_passed) continue;
    flags.push_back(absl::StrCat(object.Flag(), " ", object.name, "/", key,
                                 "=env:", variable));
  }
  if (!need.mount_path.empty())
    flags.push_back(absl::StrCat(object.Flag(), " ", object.name, "=FOLDER"));
  if (flags.empty()) return;
  const std::string advice = absl::StrJoin(flags, " ");
  Note(advice, absl::StrCat(
                   "task ", Quoted(task.name), " needs the ", object.Describe(),
                   ", and will run without it; give it with ", advice));
}

absl::Status Supplies::CheckKeys(const Need& need,
                                 const ObjectName& object) const {
  const GivenValues& values = given_.objects.at(object);
  for (const auto& [key, variable] : need.variables) {
    const auto found = values.find(key);
    if (found == values.end() && !need.optional) {
      return Invalid("it has no key ", Quoted(key), "; give that with ",
                     object.Flag(), " ", object.name, "/", key, "=FILE");
    }
    if (found != values.end() && absl::StrContains(found->second, '\0')) {
      return Invalid("its key ", Quoted(key),
                     " holds a NUL byte, which no variable can");
    }
  }
  return absl::OkStatus();
}

// Fails if the task cannot have `source`, which may be "", at `target`.
absl::Status Supplies::CheckMount(const Task& task, const std::string& target,
                                  const std::string& source) const {
  if (target == "/") return Invalid("nothing can be mounted at /");
  if (IsContainer(task) || IsSameFile(source, target)) return absl::OkStatus();
  std::error_code ignored;
  const std::string real = fs::weakly_canonical(target, ignored);
  for (const std::string& folder : {run_.working_directory, run_.root}) {
    if (IsWithin(fs::weakly_canonical(folder, ignored).native(), real))
      return Invalid("a mount at ", target, " would hide ", folder);
  }
  if (!ProcessesCanMount()) {
    return Invalid("a process cannot have it at ", target,
                   ", since this system allows no user namespace; run the task "
                   "in its image");
  }
  return absl::OkStatus();
}

absl::Status Supplies::CheckGiven(const Task& task, const Need& need,
                                  const ObjectName& object) const {
  const bool is_claim = object.kind == Need::Kind::kClaim;
  absl::Status status = is_claim ? absl::OkStatus() : CheckKeys(need, object);
  if (status.ok() && !need.mount_path.empty()) {
    status = CheckMount(
        task, MountTargetOf(need.mount_path),
        is_claim ? JoinPath(given_.claims.at(object.name), need.sub_path) : "");
  }
  return penstock::internal::At(object.Describe(), status);
}

void Supplies::Check(const Bindings& arguments, Mistakes& mistakes) {
  const Survey survey = SurveyNeeds(workflow_, arguments);
  std::set<ObjectName> named;
  std::set<std::string> faults;
  for (const auto& [task, need, name] : survey.needs) {
    const ObjectName object{need->kind, name};
    named.insert(object);
    if (name.empty()) continue;
    const bool may_be_created =
        object.kind == Need::Kind::kClaim &&
        (std::ranges::count(survey.created_claims, name) > 0 ||
         std::ranges::count(survey.created_claims, "") > 0);
    if (!IsGiven(object)) {
      if (!may_be_created) NoteMissing(*task, *need, object);
    } else if (const absl::Status status = CheckGiven(*task, *need, object);
               !status.ok()) {
      faults.insert(
          absl::StrCat("task ", Quoted(task->name), ": ", status.message()));
    }
  }
  mistakes.insert(mistakes.end(), faults.begin(), faults.end());

  const auto note_if_unused = [&](const ObjectName& object) {
    if (named.contains(object) || named.contains({object.kind, ""})) return;
    Note(object.Describe(), "no task names the " + object.Describe());
  };
  for (const auto& [object, values] : given_.objects) note_if_unused(object);
  for (const auto& [name, folder] : given_.claims)
    note_if_unused({Need::Kind::kClaim, name});
}

bool Supplies::AreNeededBy(const ReadyTask& task) const {
  const std::optional<Container>& container = task.task->component->container;
  if (!container) return false;
  if (container->volume_step || !container->needs.empty()) return true;
  if (!given_.container_variables.empty() && IsContainer(*task.task))
    return true;
  for (const auto& [name, artifacts] : task.inputs.ports.artifacts) {
    for (const Artifact& artifact : artifacts.items) {
      if (!PathOnCluster(artifact.uri).empty()) return true;
    }
  }
  return false;
}

absl::StatusOr<std::string> Supplies::FolderOf(const ObjectName& object) {
  const std::lock_guard lock(mutex_);
  if (folders_.contains(object)) return folders_[object];
  PENSTOCK_ASSIGN_OR_RETURN(const std::string folder, private_.NewFolder());
  for (const auto& [key, value] : given_.objects.at(object)) {
    PENSTOCK_RETURN_IF_ERROR(
        penstock::internal::ReplaceFile(JoinPath(folder, key), value));
  }
  return folders_[object] = folder;
}

absl::Status Supplies::AddValues(const Need& need, const ObjectName& object,
                                 Supplied& supplied) {
  const GivenValues& values = given_.objects.at(object);
  // This is all that the task gets. The lengths keep the pieces apart.
  std::string received;
  const auto receive = [&](std::string_view place, std::string_view value) {
    absl::StrAppend(&received, place.size(), " ", value.size(), " ", place,
                    value);
  };
  for (const auto& [key, variable] : need.variables) {
    if (!values.contains(key)) continue;
    receive(variable, supplied.variables[variable] = values.at(key));
  }
  if (!need.mount_path.empty()) {
    const std::string target = MountTargetOf(need.mount_path);
    for (const auto& [key, value] : values)
      receive(JoinPath(target, key), value);
    if (!run_.dry_run) {
      PENSTOCK_ASSIGN_OR_RETURN(const std::string folder, FolderOf(object));
      supplied.mounts[target] = {folder, Mount::Kind::kCopy};
    }
  }
  supplied.key_parts[object.Describe()] += DigestOfValue(received);
  return absl::OkStatus();
}

absl::Status Supplies::AddClaim(const Task& task, const Need& need,
                                const ObjectName& object, Supplied& supplied) {
  const std::string target = MountTargetOf(need.mount_path);
  std::string folder;
  if (IsGiven(object)) {
    folder = given_.claims.at(object.name);
  } else if (const auto created = claims_.Find(object.name)) {
    // The user did not ask for this mount, so it must not get in their way.
    absl::Status status = CheckMount(task, target, *created);
    if (status.ok() && !IsContainer(task) && HoldsFiles(target))
      status = Invalid("it would hide this machine's own files in ", target);
    if (!status.ok()) {
      Note(target,
           absl::StrCat("task ", Quoted(task.name), " runs without the ",
                        object.Describe(), ": ", status.message()));
      return absl::OkStatus();
    }
    folder = *created;
    supplied.claims_in_use.push_back(created);
  } else {
    // A dry run creates no claim, so it cannot tell.
    if (!run_.dry_run) NoteMissing(task, need, object);
    return absl::OkStatus();
  }
  absl::StrAppend(&supplied.key_parts[object.Describe()], target, "\n", folder,
                  "\n", need.sub_path, "\n");
  if (run_.dry_run) return absl::OkStatus();
  const absl::StatusOr<std::string> part = PartOfClaim(folder, need.sub_path);
  PENSTOCK_RETURN_IF_ERROR(
      penstock::internal::At(object.Describe(), part.status()));
  // A process that finds the folder in its place is observed as any other is.
  if (IsContainer(task) || !IsSameFile(*part, target))
    supplied.mounts[target] = {*part, Mount::Kind::kClaim};
  return absl::OkStatus();
}

// If a command needs the path of an input that has no copy, ExpandCommand()
// reports that.
void Supplies::AddDownloads(const ReadyTask& task, Launch& launch) {
  const Container& container = *task.task->component->container;
  const absl::StatusOr<Placement> place = Place(container, rules_);
  const bool is_cpp_process =
      place.ok() && place->kind == Placement::Kind::kProgram;
  Supplied& supplied = launch.supplied;
  for (const auto& [name, artifacts] : task.inputs.ports.artifacts) {
    const bool gets_path =
        HasPlaceholder(container.command, PartKind::kInputPath, name);
    const bool gets_description = GetsDescription(container, name);
    if (!gets_path && !gets_description) continue;
    for (const Artifact& artifact : artifacts.items) {
      const std::string& uri = artifact.uri;
      const std::string target = PathOnCluster(uri);
      if (target.empty()) continue;
      absl::StatusOr<std::string>& copy = supplied.downloads[uri];
      const absl::StatusOr<std::string> version =
          remote_.Version(uri, /*may_go_without=*/!gets_path, launch.stop);
      copy = version.ok() ? remote_.Provide(uri, *version, launch.stop)
                          : version.status();
      if (launch.stop.requests() > 0) return;
      if (!copy.ok() && !gets_path) {
        Note(BucketOf(uri),
             absl::StrCat("task ", Quoted(task.task->name),
                          " gets only the URI of its input ", Quoted(name),
                          ": ", copy.status().message()));
      }
      if (!copy.ok()) continue;

      // The Python SDK works out an input's path from its URI.
      if (!gets_description || is_cpp_process || run_.dry_run) continue;
      const absl::Status status = MountTargetOf(target) == target
                                      ? CheckMount(*task.task, target, *copy)
                                      : Invalid("no path has that form");
      if (status.ok()) {
        std::error_code ignored;
        supplied.mounts[target] = {fs::canonical(*copy, ignored)};
      } else {
        Note(BucketOf(uri),
             absl::StrCat("task ", Quoted(task.task->name), " does not find ",
                          uri, " at ", target, ": ", status.message()));
      }
    }
  }
}

// The user's own folder is neither created nor deleted.
void Supplies::AddClaimChange(VolumeStep step, Supplied& supplied) {
  supplied.change_claim = [this, step](const std::string& name) {
    if (given_.claims.contains(name)) return absl::OkStatus();
    return step == VolumeStep::kCreate ? claims_.Create(name)
                                       : claims_.Delete(name);
  };
}

absl::Status Supplies::Provide(ReadyTask& task, Launch& launch) {
  const Container& container = *task.task->component->container;
  Supplied& supplied = launch.supplied;
  if (container.volume_step) {
    AddClaimChange(*container.volume_step, supplied);
    return absl::OkStatus();
  }
  for (const auto& [name, value] : given_.container_variables) {
    if (!IsContainer(*task.task) || container.environment.contains(name))
      continue;
    supplied.variables[name] = value;
    supplied.key_parts["variable " + Quoted(name)] = DigestOfValue(value);
  }
  for (const Need& need : container.needs) {
    // As on a cluster, a setting whose name has no value is skipped.
    const auto name = task.inputs.need_names.find(need.input);
    if (name == task.inputs.need_names.end()) continue;
    const ObjectName object{need.kind, name->second};
    if (IsGiven(object))
      PENSTOCK_RETURN_IF_ERROR(CheckGiven(*task.task, need, object));
    if (need.kind == Need::Kind::kClaim) {
      PENSTOCK_RETURN_IF_ERROR(AddClaim(*task.task, need, object, supplied));
    } else if (IsGiven(object)) {
      PENSTOCK_RETURN_IF_ERROR(AddValues(need, object, supplied));
    } else {
      NoteMissing(*task.task, need, object);
    }
  }
  if (!IsContainer(*task.task))
    PENSTOCK_RETURN_IF_ERROR(
        CheckInputsShow(task.inputs.ports, supplied.mounts));
  AddDownloads(task, launch);
  task.inputs.downloads = supplied.downloads;

  const bool needs_folder = IsContainer(*task.task)
                                ? !supplied.variables.empty()
                                : !supplied.mounts.empty();
  if (needs_folder && !run_.dry_run) {
    PENSTOCK_ASSIGN_OR_RETURN(supplied.private_folder, private_.NewFolder());
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal

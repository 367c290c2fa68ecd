#include "penstock/runtime/runner/launching/process_launcher.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <system_error>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/launching/container_engine.h"
#include "penstock/runtime/runner/launching/container_launch.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/process_pool.h"
#include "penstock/runtime/runner/launching/strays.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr char kNoLog[] = "/dev/null";
constexpr size_t kMaxProgramBytes = size_t{4} << 30;
constexpr absl::Duration kRemoveTimeout = absl::Minutes(1);

absl::StatusOr<std::string> HashProgram(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string bytes,
      penstock::internal::ReadFile(path, kMaxProgramBytes));
  return penstock::internal::Digest(bytes);
}

// The file that posix_spawnp() starts for `name`.
absl::StatusOr<std::string> FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder :
       absl::StrSplit(folders != nullptr ? folders : "/bin:/usr/bin", ':')) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (access(path.c_str(), X_OK) == 0 && is_regular_file(path, ignored)) {
      return path.string();
    }
  }
  return Invalid(Quoted(name), " is not on PATH");
}

absl::StatusOr<std::string> HostDigest(const std::string& name) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string path, FindProgram(name));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string hash, HashProgram(path));
  // Python's virtual environments differ only in the path of one binary.
  return absl::StrCat("host:", hash, ":", path);
}

absl::StatusOr<std::string> BinaryDigest(const std::string& path) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string hash, HashProgram(path));
  return "binary:" + hash;
}

// No volume is made, but later tasks get a name for it, as on a cluster.
absl::StatusOr<Ports> VolumeStepOutputs(const Launch& launch,
                                        const RunContext& run) {
  const auto input = [&](const std::string& name) {
    const auto& inputs = launch.record.inputs.parameters;
    const auto found = inputs.find(name);
    return found == inputs.end() ? "" : ir::ParameterText(found->second);
  };
  std::string claim = input("pvc_name");
  const std::string suffix = input("pvc_name_suffix");
  if (claim.empty()) {
    const std::string task = absl::StrCat(run.id, "/", launch.record.path);
    claim = absl::StrCat(penstock::internal::ShortDigest(task), suffix);
  } else if (!suffix.empty()) {
    return Invalid("a claim takes a name or a suffix, not both");
  }
  Ports outputs;
  for (const auto& [name, output] : launch.component->output_parameters) {
    outputs.parameters[name] = claim;
  }
  return outputs;
}

class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(PlacementRules rules, std::string engine,
                  const RunContext& run, std::unique_ptr<ProcessPool> pool,
                  std::unique_ptr<ProcessPool> pulls)
      : rules_(std::move(rules)),
        engine_choice_(std::move(engine)),
        run_(run),
        pool_(std::move(pool)),
        pulls_(std::move(pulls)) {}

  ~ProcessLauncher() override {
    if (started_process_) KillStrays(tag_);
  }

  void Check(const Workflow& workflow, Mistakes& mistakes) const override {
    CheckPlacements(
        workflow, rules_, [&] { return Engine().status(); }, mistakes);
  }

  absl::StatusOr<std::string> ProgramDigest(const Launch& launch) override {
    PENSTOCK_ASSIGN_OR_RETURN(const Placement place,
                              Place(*launch.component->container, rules_));
    if (place.kind == Placement::Kind::kHost) {
      if (launch.record.command.empty()) return Invalid("its command is empty");
      const std::string& name = launch.record.command.front();
      const auto [entry, is_new] = host_digests_.try_emplace(name);
      if (is_new) entry->second = HostDigest(name);
      return entry->second;
    }
    // A claim's name belongs to one run.
    if (place.kind == Placement::Kind::kVolumeStep) return "volume:" + run_.id;
    if (place.kind == Placement::Kind::kImage) {
      PENSTOCK_ASSIGN_OR_RETURN(const std::string id, ImageId(launch.image));
      return "image:" + id;
    }
    const auto [entry, is_new] = program_digests_.try_emplace(place.program);
    if (is_new) entry->second = BinaryDigest(place.program);
    return entry->second;
  }

  absl::Status Start(const Launch& launch) override {
    const Container& container = *launch.component->container;
    PENSTOCK_ASSIGN_OR_RETURN(const Placement place, Place(container, rules_));
    if (place.kind == Placement::Kind::kVolumeStep) {
      PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(
          launch.record.log, "A local run has no volume claims.\n"));
      finished_.push_back({launch.id, VolumeStepOutputs(launch, run_)});
      return absl::OkStatus();
    }
    PENSTOCK_RETURN_IF_ERROR(PrepareFolder(launch));
    Attempt attempt{.launch = &launch};
    if (place.kind == Placement::Kind::kImage) {
      PENSTOCK_RETURN_IF_ERROR(Engine().status());
      PENSTOCK_ASSIGN_OR_RETURN(attempt.container, ContainerFor(launch, run_));
      // A tag may move during the run. If there is no such image, the engine
      // says why in the task's log.
      attempt.container->image = ImageId(launch.image).value_or(launch.image);
      PENSTOCK_RETURN_IF_ERROR(
          pool_->Start(launch.id, Engine()->RunCommand(*attempt.container), {},
                       launch.record.log, container.timeout));
    } else {
      std::vector<std::string> command = launch.record.command;
      if (place.kind == Placement::Kind::kProgram)
        command.front() = place.program;
      std::map<std::string, std::string> environment = launch.environment;
      environment[kTagVariable] = Tag(launch);
      started_process_ = true;
      PENSTOCK_RETURN_IF_ERROR(pool_->Start(launch.id, std::move(command),
                                            environment, launch.record.log,
                                            container.timeout));
    }
    attempts_[launch.id] = std::move(attempt);
    return absl::OkStatus();
  }

  void Stop(TaskId id) override {
    const auto found = attempts_.find(id);
    if (found == attempts_.end() || !found->second.failure.ok()) return;
    found->second.stopped = true;
    pool_->Stop(id);
  }

  std::vector<Exit> Wait(absl::Duration timeout) override {
    if (!finished_.empty()) return std::exchange(finished_, {});
    std::vector<Exit> exits;
    for (const auto& [id, status] : pool_->Wait(timeout)) {
      if (auto outputs = OnEnded(attempts_.at(id), status)) {
        attempts_.erase(id);
        exits.push_back({id, *std::move(outputs)});
      }
    }
    wakes_seen_ = wakes_;
    return exits;
  }

  void Wake() override {
    ++wakes_;
    pool_->Wake();
    pulls_->Wake();
  }

 private:
  struct Attempt {
    const Launch* launch = nullptr;
    std::optional<ContainerSpec> container;
    bool stopped = false;
    // Set while the container of a failed attempt is being removed.
    absl::Status failure;
  };

  std::string Tag(const Launch& launch) const {
    return absl::StrCat(tag_, launch.id, ".");
  }

  const absl::StatusOr<ContainerEngine>& Engine() const {
    if (!engine_) engine_.emplace(ContainerEngine::Find(engine_choice_));
    return *engine_;
  }

  // Pulls the image if it must, unless this is a dry run.
  absl::StatusOr<std::string> ImageId(const std::string& image) {
    PENSTOCK_RETURN_IF_ERROR(Engine().status());
    const auto [entry, is_new] = image_ids_.try_emplace(image);
    absl::StatusOr<std::string>& id = entry->second;
    if (!is_new) return id;
    id = Engine()->ImageId(image);
    if (!id.ok() && !run_.dry_run && Pull(image)) id = Engine()->ImageId(image);
    if (!id.ok())
      id = Invalid("image ", Quoted(image), " is not on this machine");
    return id;
  }

  // Whether it succeeded. Wake() cuts it short, as the run may be canceled.
  bool Pull(const std::string& image) {
    if (!pulls_->Start(0, Engine()->PullCommand(image), {}, kNoLog).ok()) {
      return false;
    }
    std::vector<ProcessPool::Ended> ended;
    while ((ended = pulls_->Wait(absl::InfiniteDuration())).empty()) {
      if (wakes_ != wakes_seen_) pulls_->Stop(0);
    }
    return ended.front().status.ok();
  }

  // The result of an attempt whose process has ended, unless it needs another.
  std::optional<absl::StatusOr<Ports>> OnEnded(Attempt& attempt,
                                               absl::Status status) {
    const Launch& launch = *attempt.launch;
    if (!attempt.container) {
      // They must not write into the folder of the next attempt.
      if (attempt.stopped || !status.ok()) KillStrays(Tag(launch));
      if (!status.ok()) return absl::StatusOr<Ports>(std::move(status));
      return ReadOutputs(launch);
    }
    if (attempt.failure.ok()) {
      if (status.ok() && !attempt.stopped) return ContainerOutputs(attempt);
      // The end of the engine's client is not the end of the container.
      attempt.failure = ContainerFailure(attempt, status);
      status = pool_->Start(launch.id,
                            Engine()->RemoveCommand(attempt.container->name),
                            {}, kNoLog, kRemoveTimeout);
      if (status.ok()) return std::nullopt;
    }
    if (status.ok()) return attempt.failure;
    return absl::Status(
        attempt.failure.code(),
        absl::StrCat(attempt.failure.message(), "; container ",
                     attempt.container->name,
                     " could not be removed: ", status.message()));
  }

  static absl::StatusOr<Ports> ContainerOutputs(const Attempt& attempt) {
    PENSTOCK_ASSIGN_OR_RETURN(Ports outputs, ReadOutputs(*attempt.launch));
    PENSTOCK_RETURN_IF_ERROR(CheckOutputsOutlive(*attempt.container, outputs));
    return outputs;
  }

  absl::Status ContainerFailure(const Attempt& attempt,
                                const absl::Status& status) const {
    if (attempt.stopped) return absl::CancelledError("it was stopped");
    if (status == ExitStatus(125)) {
      return absl::UnknownError(
          absl::StrCat(status.message(), ", which ", Engine()->program(),
                       " gives when it cannot run a container"));
    }
    if (status == ExitStatus(137) && attempt.container->memory_bytes) {
      return absl::UnknownError(absl::StrCat(
          status.message(),
          ": it was killed, perhaps for passing its memory limit of ",
          attempt.launch->memory_limit));
    }
    return status;
  }

  const PlacementRules rules_;
  const std::string engine_choice_;
  const RunContext& run_;
  const std::unique_ptr<ProcessPool> pool_;
  const std::unique_ptr<ProcessPool> pulls_;
  // Starts the tag of each of its processes, and of no other launcher's.
  const std::string tag_ =
      absl::StrCat(getpid(), ".", std::random_device()(), ".");
  bool started_process_ = false;
  std::atomic<int> wakes_ = 0;
  // How many there had been when Wait() last returned.
  int wakes_seen_ = 0;
  mutable std::optional<absl::StatusOr<ContainerEngine>> engine_;
  std::map<std::string, absl::StatusOr<std::string>> program_digests_;
  std::map<std::string, absl::StatusOr<std::string>> host_digests_;
  std::map<std::string, absl::StatusOr<std::string>> image_ids_;
  std::unordered_map<TaskId, Attempt> attempts_;
  // Attempts that needed no process.
  std::vector<Exit> finished_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    PlacementRules rules, std::string engine, const RunContext& run) {
  PENSTOCK_ASSIGN_OR_RETURN(auto pool, ProcessPool::Create());
  PENSTOCK_ASSIGN_OR_RETURN(auto pulls, ProcessPool::Create());
  return std::make_unique<ProcessLauncher>(std::move(rules), std::move(engine),
                                           run, std::move(pool),
                                           std::move(pulls));
}

}  // namespace penstock::runner::internal

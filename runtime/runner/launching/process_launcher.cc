#include "penstock/runtime/runner/launching/process_launcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <new>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/launching/containers/containers.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/launching/process_task.h"
#include "penstock/runtime/runner/launching/workers.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Creates or deletes a claim. Later tasks get its name, as on a cluster.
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
  if (launch.supplied.change_claim)
    PENSTOCK_RETURN_IF_ERROR(launch.supplied.change_claim(claim));
  Ports outputs;
  for (const auto& [name, output] : launch.component->output_parameters) {
    outputs.parameters[name] = claim;
  }
  return outputs;
}

class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(LauncherOptions options, const RunContext& run,
                  Digests& digests, CodeVersions& versions, int wake)
      : rules_(std::move(options.rules)),
        run_(run),
        digests_(digests),
        wake_(wake),
        environment_(options.only_variables, run.working_directory,
                     options.masks),
        keepers_(run.tasks_folder),
        containers_(std::move(options.engine), run, environment_, keepers_),
        processes_(run, environment_, keepers_, digests, versions) {}

  ~ProcessLauncher() override {
    workers_.reset();
    close(wake_);
  }

  void Prepare(const Workflow& workflow, Mistakes& mistakes) override {
    CheckPlacements(
        workflow, rules_, [&] { return containers_.FindEngine(); }, mistakes);
    for (const Component& component : workflow.components) {
      if (!component.container) continue;
      const absl::StatusOr<Placement> place =
          Place(*component.container, rules_);
      // If this fails, it is tried again when the task starts.
      if (place.ok() && place->kind == Placement::Kind::kProgram) {
        processes_.Pin(place->program).IgnoreError();
      }
    }
  }

  absl::Status RemoveLeftovers() override {
    return containers_.RemoveLeftovers();
  }

  absl::StatusOr<Provenance> Identify(Launch& launch) override {
    const Container& container = *launch.component->container;
    PENSTOCK_ASSIGN_OR_RETURN(const Placement place, Place(container, rules_));
    if (place.kind == Placement::Kind::kProgram ||
        place.kind == Placement::Kind::kHost) {
      return processes_.Identify(launch, place);
    }
    // A claim's name belongs to one run.
    Provenance provenance{
        "volume:" + run_.id,
        std::make_shared<VariableDigests>(container.environment),
        launch.supplied.key_parts};
    if (place.kind == Placement::Kind::kImage) {
      PENSTOCK_ASSIGN_OR_RETURN(provenance.program,
                                containers_.ImageId(launch.image, launch.stop));
    }
    return provenance;
  }

  // If this fails, so does the attempt, which reports it.
  void Anticipate(const Launch& launch) override {
    PrepareFolder(launch).IgnoreError();
    mknod(launch.log().c_str(), S_IFREG | 0666, 0);
  }

  absl::Status Start(const Launch& launch) override {
    workers_->Post([this, &launch] {
      Exit exit{launch.id, Ports()};
      try {
        exit.outputs = Attempt(launch, exit.footprint, exit.rest_of_footprint);
      } catch (const std::bad_alloc&) {
        exit.outputs =
            absl::ResourceExhaustedError("the runner is out of memory");
      }
      {
        const std::lock_guard lock(mutex_);
        exits_.push_back(std::move(exit));
      }
      Wake();
    });
    return absl::OkStatus();
  }

  std::vector<Exit> Wait(absl::Duration timeout) override {
    const timespec limit = absl::ToTimespec(
        std::clamp(timeout, absl::ZeroDuration(), absl::Hours(1)));
    if (pollfd woken = {wake_, POLLIN}; ppoll(&woken, 1, &limit, nullptr) > 0) {
      eventfd_t count = 0;
      eventfd_read(wake_, &count);
    }
    const std::lock_guard lock(mutex_);
    return std::exchange(exits_, {});
  }

  void EndSurvivors() override { keepers_.DismissAll(); }

  void Wake() override { eventfd_write(wake_, 1); }

 private:
  absl::StatusOr<Ports> Attempt(const Launch& launch, Footprint& footprint,
                                std::function<Footprint()>& rest) {
    PENSTOCK_ASSIGN_OR_RETURN(const Placement place,
                              Place(*launch.component->container, rules_));
    if (place.kind == Placement::Kind::kVolumeStep) {
      PENSTOCK_RETURN_IF_ERROR(penstock::internal::ReplaceFile(
          launch.record.log, "In a local run, a volume claim is a folder.\n"));
      footprint.obstacle = "it created or deleted a volume claim";
      return VolumeStepOutputs(launch, run_);
    }
    PENSTOCK_RETURN_IF_ERROR(PrepareFolder(launch));
    if (launch.supplied.has_claim()) footprint.unobserved = kClaimIsUnobserved;
    if (launch.checkpoint == nullptr)
      return Run(launch, place, footprint, rest);
    PENSTOCK_RETURN_IF_ERROR(launch.checkpoint->Prepare(footprint));
    PENSTOCK_ASSIGN_OR_RETURN(Ports outputs,
                              Run(launch, place, footprint, rest));
    PENSTOCK_RETURN_IF_ERROR(
        launch.checkpoint->CheckNotNeededBy(outputs, launch.folder));
    return outputs;
  }

  absl::StatusOr<Ports> Run(const Launch& launch, const Placement& place,
                            Footprint& footprint,
                            std::function<Footprint()>& rest) {
    if (place.kind != Placement::Kind::kImage)
      return processes_.Run(launch, place, footprint, rest);
    if (!launch.may_be_reused) return containers_.Run(launch, footprint);

    // What a container does in the workspace is not seen, so all of that
    // counts.
    const Digests::TreeOptions options{.follows_links = false, .give_up = [&] {
                                         return launch.stop.requests() > 0;
                                       }};
    const absl::StatusOr<TreeDigest> before =
        digests_.OfTree(run_.workspace, options);
    PENSTOCK_ASSIGN_OR_RETURN(Ports outputs,
                              containers_.Run(launch, footprint));
    const absl::StatusOr<TreeDigest> after =
        digests_.OfTree(run_.workspace, options);
    if (before.ok() && after.ok() && before->content == after->content &&
        before->versions == after->versions) {
      footprint.facts.push_back(
          {Fact::Aspect::kMountedTree, run_.workspace, after->content});
    } else {
      footprint.obstacle = "the workspace changed while it ran";
    }
    return outputs;
  }

  const PlacementRules rules_;
  const RunContext& run_;
  Digests& digests_;
  const int wake_;
  const Environment environment_;
  Keepers keepers_;
  Containers containers_;
  ProcessTasks processes_;

  std::mutex mutex_;
  std::vector<Exit> exits_;
  std::optional<Workers> workers_{std::in_place};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    LauncherOptions options, const RunContext& run, Digests& digests,
    CodeVersions& versions) {
  const int wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (wake < 0) return absl::ErrnoToStatus(errno, "cannot create an eventfd");
  return std::make_unique<ProcessLauncher>(std::move(options), run, digests,
                                           versions, wake);
}

int MostAttemptsAtOnce() {
  // An attempt has its keeper's socket and listener, its log, and the files and
  // folders that are being hashed for it and for the tasks around it.
  constexpr int64_t kForEachAttempt = 12;
  constexpr int64_t kSpare = 8;
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  std::error_code error;
  const int64_t open = std::distance(
      std::filesystem::directory_iterator("/proc/self/fd", error), {});
  const auto most =
      static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, INT32_MAX));
  return static_cast<int>(
      std::max<int64_t>((most - open - kSpare) / kForEachAttempt, 1));
}

}  // namespace penstock::runner::internal

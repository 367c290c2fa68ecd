// Watches one attempt of a task, with all its descendants. It notes what they
// touch, and refuses them any change to the task's inputs.
//
// It guards against mistakes, and is no sandbox: a program that means to can
// get around it.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_OBSERVER_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_OBSERVER_H_

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "penstock/runtime/runner/observing/held_call.h"
#include "penstock/runtime/runner/observing/ledger.h"
#include "penstock/runtime/runner/observing/path_resolver.h"
#include "penstock/runtime/runner/observing/signal_watch.h"
#include "penstock/runtime/runner/observing/system_calls.h"

namespace penstock::runner::internal {

// Used from one thread.
class Observer {
 public:
  // All paths are absolute.
  struct Task {
    std::string working_directory;
    std::string root;
    // Where it may make temporary files.
    std::string temporary_folder;
    // Its folder and its log.
    std::vector<std::string> own;
    std::vector<std::string> inputs;
    // Its checkpoint folder, if it has one. Before each call that names a path
    // there, `on_checkpoint` gets what Ledger::TakeNews() gives.
    std::string checkpoint;
    std::function<void(Footprint)> on_checkpoint;
    // Whether Penstock mounts folders for it before its program starts. What it
    // does in those is not seen.
    bool has_mounts = false;
  };

  // `digests` and `versions` must outlive it.
  Observer(const Task& task, Digests& digests, CodeVersions& versions,
           Digests::GiveUp give_up);

  // Takes one call from a listener that is readable, and answers it.
  void Serve(int listener);

  // Whether the task has done what fails it, so that it need not go on.
  bool is_lost() const { return !ledger_.changed_code().empty(); }

  // Call this if the task ended while some of its processes live on.
  void NoteSurvivors() { Miss("it left a process running"); }

  // How observing may have kept the task from doing what it would on a cluster.
  enum class Hindrance : uint8_t {
    kNone,
    // It was refused a change to an input.
    kRefusal,
    // A signal may have made a held call fail.
    kSignal,
  };
  Hindrance HindranceTo(const absl::Status& exit) const;

  // Whether the task may have had an effect outside its own files.
  bool HasLeftTraces() const;

  // Returns how the attempt ended, given how its process did. An error has what
  // was seen of its cause.
  absl::Status Verdict(const absl::Status& exit) const;

  // Calls Task::on_checkpoint, if the task has a checkpoint.
  void TellCheckpoint();

  // Call this once, after the task has ended. It can take long.
  Footprint Close();

 private:
  using Change = Ledger::Change;
  using Last = PathResolver::Last;
  using Sight = Ledger::Sight;

  // These return 0, or the errno value with which the call must fail.
  int Handle(const SystemCall& kind, HeldCall& call);
  int Open(const SystemCall& kind, HeldCall& call, uint64_t flags,
           uint64_t mode);
  int Create(const Destination& place, Change change);
  int Alter(const Destination& place, Change change, bool changes_content);
  int Rename(const SystemCall& kind, HeldCall& call);
  int HardLink(const SystemCall& kind, HeldCall& call);
  int Bind(HeldCall& call, uint64_t address, uint64_t size);

  // `shift` is added to the positions of the folder and the path.
  std::optional<Destination> Locate(const SystemCall& kind, HeldCall& call,
                                    Last last, int shift = 0);
  std::optional<Destination> Locate(HeldCall& call, int folder,
                                    const std::string& path, Last last);
  bool Counts(const Destination& place) const;
  void See(const Destination& place, Sight sight);
  void Run(HeldCall& call, Destination program);
  void Reach(HeldCall& call, uint64_t address, uint64_t size);
  void Miss(std::string reason);
  void DropAncestors(Footprint& footprint) const;

  PathResolver resolver_;
  const std::string working_directory_;
  Ledger ledger_;
  // This path has no link in it.
  std::string checkpoint_;
  const std::function<void(Footprint)> on_checkpoint_;
  // Whether the calls are still those that make its mounts.
  bool is_mounting_;
  std::set<std::string> temporary_folders_;
  // The folders above the task's own files, its inputs and its working
  // directory. That they exist says nothing.
  absl::flat_hash_set<std::string> ancestors_;
  // The process whose call is being handled.
  pid_t process_ = 0;

  // The processes whose glances are probes.
  absl::flat_hash_set<pid_t> probers_;
  SignalWatch signals_;

  Footprint footprint_;
  // The abstract names that the task has given to sockets of its own.
  std::set<std::string> own_sockets_;
  bool has_port_ = false;

  // These explain a failure.
  std::string refused_path_;
  bool refused_content_ = false;
  std::string privileged_program_;
  bool wanted_terminal_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_OBSERVER_H_

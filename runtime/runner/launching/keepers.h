// Runs processes so that none outlives this one, however this one ends.
//
// Each process is started by a keeper: a small child of this process, which
// adopts all of the process's descendants. When this process dies, even by
// SIGKILL, each keeper kills what it has started, and exits.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPERS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPERS_H_

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/launching/stopper.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::runner::internal {

class Observer;

struct ProcessSpec {
  std::vector<std::string> command;
  // The file to start. If it is empty, the first word is looked for on PATH.
  std::string program;
  // All of its variables, each as NAME=VALUE.
  std::vector<std::string> environment;
  // Its standard output is appended to this file. So is its standard error,
  // unless that has a file of its own.
  std::string log = "/dev/null";
  std::string error_log;
  // After this it is stopped, and ends with DeadlineExceeded however it exits.
  absl::Duration timeout = absl::InfiniteDuration();
  // A command that the keeper runs, with the same variables, if this process
  // dies first. It removes what is no descendant, such as a container.
  std::vector<std::string> clean_up;
  // Whether descendants that leave its group are ended too. It is false for a
  // container engine, whose daemons serve others as well.
  bool owns_descendants = false;
  // Unless this is null, what it and its descendants use is added here.
  Usage* usage = nullptr;
  // What PlanMounts() gives.
  std::vector<std::string> mounts;
};

// The status of a process that exits with `code`.
absl::Status ExitStatus(int code);

// Returns the file that a command with this first word starts.
absl::StatusOr<std::string> FindProgram(const std::string& name);

// Thread-safe. It starts keepers as they are needed, and uses each again.
class Keepers {
 public:
  // Once `tasks_folder` exists, keepers hold a shared lock on it until their
  // processes are gone. EndOrphans() waits for that.
  explicit Keepers(std::string tasks_folder);
  ~Keepers();

  // Kills the processes that remain, waits for them, and gives up the lock. No
  // call of Run() may be going on.
  void DismissAll();

  // Runs a process to its end, in a session of its own, with no input and no
  // terminal. The result is OK if it exits with status 0.
  //
  // A request to `stop` sends SIGTERM to its group. SIGKILL follows after 5
  // seconds, or at a second request. When the process exits, the rest of its
  // group is killed. Owned descendants that left the group are killed too,
  // unless it succeeded: those live until DismissAll().
  //
  // With an `observer`, the result is Unimplemented, and nothing is started, if
  // processes cannot be observed here.
  absl::Status Run(const ProcessSpec& spec, Stopper& stop,
                   Observer* observer = nullptr);

  // Runs a process in the same way and returns its standard output, in place of
  // writing a log. An error has the first line of its standard error.
  absl::StatusOr<std::string> OutputOf(ProcessSpec spec, Stopper& stop);

 private:
  class Keeper;

  absl::StatusOr<std::unique_ptr<Keeper>> Take(bool observed);
  int LockedFolder();

  const std::string tasks_folder_;
  std::mutex mutex_;
  int locked_folder_ = -1;
  absl::Status cannot_observe_;
  std::vector<std::unique_ptr<Keeper>> idle_;
  // The keepers of processes that tasks left behind. If they are observed, a
  // thread lets their system calls through.
  std::vector<std::pair<std::unique_ptr<Keeper>, std::thread>> retired_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_KEEPERS_H_

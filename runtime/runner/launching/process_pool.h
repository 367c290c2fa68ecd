// Starts child processes and waits for them, on one thread and with no signal
// handler. It knows nothing of pipelines.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_POOL_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_POOL_H_

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace penstock::runner::internal {

// From SIGTERM to SIGKILL.
inline constexpr absl::Duration kStopGrace = absl::Seconds(5);

// How a child ends that exits with `code`.
absl::Status ExitStatus(int code);

// Each child leads a process group, which is killed when the child exits. Used
// from one thread, except for Wake().
class ProcessPool {
 public:
  struct Ended {
    uint64_t id = 0;
    // OK if it exited with status 0.
    absl::Status status;
  };

  static absl::StatusOr<std::unique_ptr<ProcessPool>> Create();
  // Kills the children that remain.
  ~ProcessPool();
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;

  // The child gets this process's variables with `environment` on top, and no
  // input. Both of its output streams are appended to the file `log`. After
  // `timeout` it is stopped, and ends with DeadlineExceeded however it exits.
  absl::Status Start(uint64_t id, std::vector<std::string> command,
                     const std::map<std::string, std::string>& environment,
                     const std::string& log,
                     absl::Duration timeout = absl::InfiniteDuration());

  // Sends SIGTERM, and SIGKILL after kStopGrace or on a second call.
  void Stop(uint64_t id);

  // Blocks until a child ends, `timeout` passes or Wake() is called. May return
  // early.
  std::vector<Ended> Wait(absl::Duration timeout);

  // Ends the current Wait(), or else the next. Safe in a signal handler.
  void Wake() const;

 private:
  struct Child {
    pid_t pid = 0;
    int pidfd = -1;
    absl::Duration timeout;
    absl::Time deadline = absl::InfiniteFuture();
    bool timed_out = false;
    bool stopping = false;
    absl::Time kill_time = absl::InfiniteFuture();
  };

  friend absl::StatusOr<std::string> OutputOf(std::vector<std::string> command,
                                              absl::Duration timeout);

  explicit ProcessPool(int wake_fd) : wake_fd_(wake_fd) {}
  absl::Status Spawn(uint64_t id, std::vector<std::string> command,
                     const std::map<std::string, std::string>& environment,
                     int output_fd, int error_fd, absl::Duration timeout);
  static absl::Status Reap(const Child& child);

  const int wake_fd_;
  std::map<uint64_t, Child> children_;
};

// Runs a command to its end and returns its standard output. An error has the
// first line of its standard error.
absl::StatusOr<std::string> OutputOf(std::vector<std::string> command,
                                     absl::Duration timeout);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_POOL_H_

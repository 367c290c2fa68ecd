// What a local run reports of itself and of its tasks, as plain data.

#ifndef PENSTOCK_RUNTIME_RUNNER_RECORDS_H_
#define PENSTOCK_RUNTIME_RUNNER_RECORDS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/labels.h"

namespace penstock::runner {

enum class State {
  kRunning,
  kRetrying,  // An attempt failed, and another will follow.
  kSucceeded,
  kCached,  // It did not run, and has the outputs of an earlier success.
  kFailed,
  kCanceled,
  kSkipped,      // A condition was false, or a task before it did not succeed.
  kPlanned,      // A dry run reached it.
  kInterrupted,  // Only in a Store: the run's process died before it ended.
  kDamaged,      // Only in a Store: the record cannot be read.
  kStopped,  // Only of a run: it left out tasks, as RunOptions::until asked.
};

// Such as "SUCCEEDED".
std::string_view StateName(State state);

struct Artifact {
  // An absolute path, or a remote URI such as gs://bucket/model.
  std::string uri;
  // Such as "system.Dataset".
  std::string type;
  nlohmann::json metadata = nlohmann::json::object();
};

// What one input or output holds: one artifact, unless it is a list.
struct Artifacts {
  std::vector<Artifact> items;
  bool is_list = false;
};

// Inputs or outputs by name. One that has no value is left out.
struct Ports {
  std::map<std::string, nlohmann::json> parameters;
  std::map<std::string, Artifacts> artifacts;
};

// What the processes of a task used. A member has no value if it could not be
// measured, as for a container.
struct Usage {
  // The user and system time of all processes, in all attempts.
  std::optional<absl::Duration> cpu_time;
  // The most resident memory that any one of those processes had.
  std::optional<int64_t> peak_memory_bytes;
};

// One instance of a task. A group of tasks has a record only if it fails by
// itself, as on a condition that cannot be evaluated.
struct TaskRecord {
  // The task's key in its DAG, such as "train".
  std::string name;
  // Unique in the run, such as "for-loop-1[3]/train". In a dry run, a loop of
  // unknown length has the one index "[*]".
  std::string path;
  // For people, such as "train[rate=0.1]". See labels.h.
  std::string label = {};
  State state = State::kRunning;
  // Why it failed or did not run.
  std::string message;
  // Why it could not reuse an earlier result, or else which run made that.
  std::string cache_note;
  // In a dry run, what is not known yet stays a placeholder.
  std::vector<std::string> command;
  Ports inputs;
  Ports outputs;
  // The file with the output of all attempts. Empty if there is none.
  std::string log;
  int attempts = 0;
  // From the start of the first attempt to the end of the latest.
  absl::Time start_time;
  absl::Duration duration;
  // Whether it failed as a task marked MayFail() may, so that the run went on.
  bool failure_is_allowed = false;
  // Whether it is a small step that the compiler added, such as pass-value.
  bool is_added = false;
  Usage usage;
  // The GPUs of its latest attempt, as CUDA names them.
  std::vector<std::string> gpus;
  // The parameters among its inputs that have their default, since it was
  // passed none.
  std::set<std::string> defaulted;
  // The names of the secrets, config maps and claims that its settings ask for.
  std::map<std::string, std::string> need_names;
};

// Whether `wanted`, which a user typed, names the task. See labels.h.
inline bool Selects(std::string_view wanted, const TaskRecord& task) {
  return Selects(wanted, task.path, task.label);
}

struct RunResult {
  // kSucceeded, kFailed, kCanceled or kStopped.
  State state = State::kSucceeded;
  // Unless it succeeded: the first task that failed, and why.
  std::string message;
  Ports outputs;
};

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_RECORDS_H_

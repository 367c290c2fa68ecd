// What the driver asks before it starts a task, and tells when one succeeds.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"

namespace penstock::runner::internal {

// What is known to decide a task's result before it runs.
struct Fingerprint {
  // It covers the next two members. It is empty if the task has no fingerprint.
  std::string key;
  // Digests, by what a person would call each part, such as "input 'data'".
  std::map<std::string, std::string> parts;
  std::shared_ptr<const VariableDigests> variables;

  // The local input artifacts, by their paths.
  std::map<std::string, TreeDigest> files;
  // For each part that is a file or folder of the user's, what changed last in
  // it.
  std::map<std::string, std::string> newest_files;
};

// Reuse() and Keep() read files, so they can take long. They are thread-safe,
// except in a dry run.
class Cache {
 public:
  virtual ~Cache() = default;

  // Decides whether the task is observed and whether it may be reused, and sets
  // that in `launch`. If it may not, the record's `cache_note` says why. Also
  // gives the task's checkpoint its history.
  virtual void Consider(const ReadyTask& task, Launch& launch) = 0;

  // Whether an earlier result stands in for `launch`, whose record then has
  // that result. Sets the record's `cache_note` either way.
  virtual bool Reuse(const ReadyTask& task, Launch& launch,
                     Fingerprint& fingerprint) = 0;

  // Keeps the outputs in the record of `launch`. An error fails the task.
  virtual absl::Status Keep(const Launch& launch,
                            const Fingerprint& fingerprint,
                            Footprint footprint) = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_

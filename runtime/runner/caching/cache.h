// What the driver asks before it starts a task, and tells when one succeeds.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_

#include <map>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"

namespace penstock::runner::internal {

// All that decides a task's result.
struct Fingerprint {
  // Digests, by what a person would call each part, such as "input 'data'".
  // Empty if the task cannot be identified.
  std::map<std::string, std::string> parts;
  // The digest of each local input artifact, by its path.
  std::map<std::string, std::string> files;
};

class Cache {
 public:
  virtual ~Cache() = default;

  // Whether an earlier result stands in for `launch`, whose record then has
  // that result. Sets the record's `cache_note` either way.
  virtual bool Reuse(const ReadyTask& task, Launch& launch,
                     Fingerprint& fingerprint) = 0;

  // Keeps the outputs in the record of `launch`. An error fails the task.
  virtual absl::Status Keep(const Launch& launch,
                            const Fingerprint& fingerprint) = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_CACHE_H_

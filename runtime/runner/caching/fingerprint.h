// Works out what decides a task's result, and what differs between two tasks.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/caching/digests.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// The folders of the task's inputs and outputs do not count, so the same work
// has the same fingerprint in every run. `program` is its ProgramDigest().
absl::StatusOr<Fingerprint> TakeFingerprint(const ReadyTask& task,
                                            const RunContext& run,
                                            const std::string& program,
                                            Digests& digests);

// Such as "input 'data' and its program changed". Empty if nothing did.
std::string DescribeChange(const Fingerprint& before, const Fingerprint& now);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_

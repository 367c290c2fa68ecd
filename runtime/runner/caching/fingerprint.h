// Works out a task's key, and says what differs between two keys.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// The part of a fingerprint that has the task's CPU and memory limits, and its
// number of GPUs.
inline constexpr char kLimitsPart[] = "its limits";

// The folders of other tasks' outputs and of its own do not count, so the same
// work has the same key in every run.
absl::StatusOr<Fingerprint> TakeFingerprint(const ReadyTask& task,
                                            const RunContext& run,
                                            Provenance provenance,
                                            Digests& digests,
                                            const Digests::GiveUp& give_up);

// Returns the digest of a local artifact, with the files beside it if a task
// made it.
absl::StatusOr<TreeDigest> DigestOfInput(const std::string& path,
                                         const RunContext& run,
                                         Digests& digests,
                                         const Digests::GiveUp& give_up);

// Returns a sentence such as "input 'data' and variable 'STAGE' changed", or ""
// if nothing did. `variables` is as VariableDigests packs it.
std::string DescribeChange(const std::map<std::string, std::string>& parts,
                           const std::string& variables,
                           const Fingerprint& now);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_FINGERPRINT_H_

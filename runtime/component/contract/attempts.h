// Retries a component inside its pod, for a cluster that retries no failure.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_ATTEMPTS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_ATTEMPTS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::internal {

// Retry n waits `initial_seconds * factor^(n-1)`.
struct RetryPlan {
  // Reads COUNT,INITIAL_SECONDS,FACTOR,LIMIT_SECONDS. Returns nothing for other
  // text, and for a negative number.
  static std::optional<RetryPlan> Parse(std::string_view text);

  int count = 0;
  double initial_seconds = 0;
  double factor = 0;
  // No retry starts later than this after the first attempt did. 0 is no limit.
  double limit_seconds = 0;
};

// Whether this process is in the first pod of a cluster's task. Only that pod
// retries, so that its attempts and the cluster's do not multiply.
bool IsFirstPod();

// Starts this program with `arguments` until it succeeds or `plan` ends, and
// removes `outputs` between attempts. Each attempt is a process of its own, so
// a crash is retried too. SIGTERM and SIGINT go on to the attempt, and no other
// follows it. Returns the last exit status, which is 128 + N after signal N.
absl::StatusOr<int> RunAttempts(const RetryPlan& plan,
                                std::vector<std::string> arguments,
                                const std::vector<std::string>& outputs);

// Whether one of those signals came during RunAttempts.
bool WasToldToStop();

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_ATTEMPTS_H_

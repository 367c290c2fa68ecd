// Runs a short-lived program, and takes what it prints.

#ifndef PENSTOCK_SDK_BASE_SUBPROCESS_H_
#define PENSTOCK_SDK_BASE_SUBPROCESS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::internal {

struct Captured {
  bool succeeded = false;
  // Standard output and standard error together.
  std::string output;
};

// Looks for `words[0]` on PATH, and fails only if that cannot be started.
// `environment` ends with null, as `environ` does.
absl::StatusOr<Captured> Capture(const std::vector<std::string>& words,
                                 char* const* environment);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_SUBPROCESS_H_

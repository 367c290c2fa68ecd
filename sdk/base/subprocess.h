// Runs a short-lived program, and takes what it prints.

#ifndef PENSTOCK_SDK_BASE_SUBPROCESS_H_
#define PENSTOCK_SDK_BASE_SUBPROCESS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::internal {

struct Captured {
  bool succeeded = false;
  // Standard output. From Capture(), it has standard error too.
  std::string output;
};

// Looks for `words[0]` on PATH, and fails only if that cannot be started.
// `environment` ends with null, as `environ` does.
absl::StatusOr<Captured> Capture(const std::vector<std::string>& words,
                                 char* const* environment);

// Is like Capture(), for a program that reads a question of at most 4 KiB from
// its standard input. It gets this process's environment and standard error.
absl::StatusOr<Captured> Consult(const std::vector<std::string>& words,
                                 std::string_view question);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_SUBPROCESS_H_

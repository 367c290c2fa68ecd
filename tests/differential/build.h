// Writes a program with the public SDK, and compiles it.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// The IR as YAML. Each task is a shell command, named "user-ID".
absl::StatusOr<std::string> BuildIr(const Program& program);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_

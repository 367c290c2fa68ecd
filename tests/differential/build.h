// Writes a program with the public SDK, and compiles it.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// Each attempt of a task prints this.
inline constexpr char kAttemptMark[] = "an attempt begins";

// The IR as YAML. Each task is a shell command, named "user-ID". Each URI that
// is imported begins with `folder`. The compiler's warnings go to `report`.
absl::StatusOr<std::string> BuildIr(const Program& program,
                                    const std::string& folder = "",
                                    Diagnostics* report = nullptr);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_BUILD_H_

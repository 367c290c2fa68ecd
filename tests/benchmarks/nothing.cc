#include "absl/status/status.h"
#include "tests/benchmarks/nothing.body.h"

absl::Status RunNothing(const NothingArgs&, NothingResults&) {
  return absl::OkStatus();
}

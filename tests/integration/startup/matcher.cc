// A component that needs a shared library besides abseil.

#include "absl/status/status.h"
#include "re2/re2.h"
#include "tests/integration/startup/matcher.body.h"

absl::Status RunProbe(const ProbeArgs& in, ProbeResults& out) {
  out.answer = RE2::FullMatch(in.mode, "p.*") ? "yes" : "no";
  return absl::OkStatus();
}

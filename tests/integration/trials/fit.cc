#include <fstream>
#include <limits>

#include "absl/status/status.h"
#include "tests/integration/trials/fit.body.h"

absl::Status RunFit(const FitArgs& in, FitResults& out) {
  std::ofstream(out.model.path) << in.rate;
  out.loss = in.rate > 1 ? std::numeric_limits<double>::quiet_NaN() : in.rate;
  return absl::OkStatus();
}

// Finds the minimum of x * x by gradient descent, and logs each step.

#include "penstock/runtime/tensorboard/live/writer.h"
#include "trace.body.h"

absl::Status RunTrace(const TraceArgs& in, TraceResults& out) {
  penstock::tensorboard::LiveWriter log(out.logs);
  log.Hyperparameters({{"rate", in.rate}});
  double x = 10;
  for (int step = 0; step < 100; ++step) {
    log.Scalar("loss", step, x * x);
    x -= in.rate * 2 * x;
  }
  return log.Close();
}

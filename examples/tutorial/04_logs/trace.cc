#include "examples/tutorial/01_pipeline/fares.h"
#include "examples/tutorial/04_logs/trace.body.h"
#include "penstock/runtime/tensorboard/live/writer.h"

absl::Status RunTrace(const TraceArgs& in, TraceResults& out) {
  const auto trips = ReadTrips(in.trips.path);
  penstock::tensorboard::LiveWriter writer(out.logs);
  writer.Hyperparameters({{"rate", in.rate}});
  double price = 0;
  for (int step = 0; step < 100; ++step) {
    writer.Scalar("loss", step, Descend(trips, in.rate, price));
  }
  writer.EndSession();
  return writer.Close();
}

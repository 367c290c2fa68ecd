#include <fstream>

#include "examples/tutorial/01_pipeline/fares.h"
#include "examples/tutorial/01_pipeline/train.body.h"

absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
  const auto trips = ReadTrips(in.trips.path);
  double price = 0;
  for (int step = 0; step < 100; ++step) {
    out.loss = Descend(trips, in.rate, price);
  }
  std::ofstream model(out.model.path);
  model << price << std::endl;
  return model ? absl::OkStatus() : absl::DataLossError("cannot write a model");
}

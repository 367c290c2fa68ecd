// Lesson 1: a pipeline of one task.

#include "examples/tutorial/01_pipeline/train.h"
#include "penstock/sdk/pipeline.h"

void Fares(penstock::Pipeline& p) {
  auto trips = p.Input<penstock::Dataset>("trips");
  auto rate = p.Input<double>("rate", 0.01);
  auto train = p.Add(Train{.trips = trips, .rate = rate});
  p.Output("loss", train.loss());
  p.Output("model", train.model());
}

PENSTOCK_PIPELINE("fares", Fares);

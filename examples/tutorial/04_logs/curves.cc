// Lesson 4: TensorBoard logs from a step.

#include "examples/tutorial/04_logs/trace.h"
#include "penstock/components/tensorboard/board.h"
#include "penstock/sdk/pipeline.h"

void Curves(penstock::Pipeline& p) {
  auto trips = p.Input<penstock::Dataset>("trips");
  auto board = penstock::AddTensorboard(p);
  p.ParallelFor({0.0001, 0.001}, [&](auto rate) {
    board.Show(p.Add(Trace{.trips = trips, .rate = rate}).logs());
  });
}

PENSTOCK_PIPELINE("curves", Curves);

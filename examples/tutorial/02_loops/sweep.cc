// Lesson 2: a loop and a branch.

#include <vector>

#include "examples/tutorial/01_pipeline/train.h"
#include "examples/tutorial/02_loops/announce.h"
#include "penstock/sdk/pipeline.h"

void Sweep(penstock::Pipeline& p) {
  auto trips = p.Input<penstock::Dataset>("trips");
  auto rates = p.Input<std::vector<double>>("rates", {0.0001, 0.01});

  auto losses = p.ParallelFor(rates, [&](auto rate) {
    auto loss = p.Add(Train{.trips = trips, .rate = rate}).Retry(1).loss();
    p.If(loss < 1.0, [&] {
       p.Add(Announce{.message = "good rate: " + rate});
     }).Else([&] { p.Add(Announce{.message = "bad rate: " + rate}); });
    return loss;
  });
  p.Output("losses", losses);
}

PENSTOCK_PIPELINE("sweep", Sweep);

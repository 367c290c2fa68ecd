// Trains at several rates, and publishes each model that is good enough.
// sweep.py is the same pipeline in the Python SDK.

#include <string>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/benchmarks/sweep/evaluate.h"
#include "tests/benchmarks/sweep/publish.h"
#include "tests/benchmarks/sweep/split.h"
#include "tests/benchmarks/sweep/train.h"

void Sweep(penstock::Pipeline& p) {
  auto source = p.Input<std::string>("source", "unedited.csv");
  auto rates = p.Input<std::vector<double>>("rates", {0.01, 0.1, 1.0});
  auto parts = p.Add(Split{.source = source});
  p.ParallelFor(rates, [&](auto rate) {
    auto model = p.Add(Train{.data = parts.train(), .rate = rate}).model();
    auto score = p.Add(Evaluate{.model = model, .data = parts.test()});
    p.If(score.accuracy() >= 0.8, [&] { p.Add(Publish{.model = model}); });
  });
}

PENSTOCK_PIPELINE("sweep", Sweep);

// Trains one program on Watson Machine Learning at several learning rates. A
// real run needs IBM's service; watson_test.cc needs nothing.

#include <string>
#include <vector>

#include "examples/watson/announce.h"
#include "penstock/components/watson/train.h"
#include "penstock/sdk/pipeline.h"

void Sweep(penstock::Pipeline& p) {
  auto code = p.Input<std::string>("code").Describe("The program's archive.");
  auto rates = p.Input<std::vector<double>>("rates", {0.01, 0.1});

  auto runs = p.ParallelFor(rates, [&](auto rate) {
    auto train = p.Add(penstock::TrainModelWatsonMachineLearning{
        .train_code = code,
        .execution_command = "python3 fit.py --rate " + rate,
        .compute_name = "v100"});
    return train.Retry(1).run_uid();
  });
  p.Add(Announce{.runs = runs});
  p.Output("runs", runs);
}

PENSTOCK_PIPELINE("watson-sweep", Sweep);

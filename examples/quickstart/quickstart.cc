// Trains a classifier on a CSV file at several learning rates, and publishes
// the best one if it is good enough.
//
//   tools/bazel run //examples/quickstart
//   tools/bazel run //examples/quickstart -- run --param data=F --param label=C

#include <string>
#include <tuple>
#include <vector>

#include "examples/quickstart/steps/features.h"
#include "examples/quickstart/steps/make_sample.h"
#include "examples/quickstart/steps/notify.h"
#include "examples/quickstart/steps/pick_best.h"
#include "examples/quickstart/steps/publish.h"
#include "examples/quickstart/steps/reject.h"
#include "examples/quickstart/steps/split_csv.h"
#include "examples/quickstart/steps/train_model.h"
#include "penstock/components/tensorboard/board.h"
#include "penstock/sdk/pipeline.h"

void Quickstart(penstock::Pipeline& p) {
  auto data = p.Input<std::string>("data", "").Describe("A CSV file, if any.");
  auto label =
      p.Input<std::string>("label", "label").Describe("Its column to predict.");
  auto rates = p.Input<std::vector<double>>("rates", {0.01, 0.1, 1.0});
  auto min_accuracy = p.Input<double>("min_accuracy", 0.8);

  auto split = [&](auto csv) {
    auto parts = p.Add(SplitCsv{.csv = csv, .label = label});
    return std::tuple(parts.train(), parts.validation(), parts.test());
  };

  auto job = [&] {
    auto [train, validation, test] =
        p.If(data == "", [&] {
           return split(p.Add(MakeSample{}).csv());
         }).Else([&] { return split(p.Import<penstock::Dataset>(data)); });

    auto fitted =
        p.Add(AnalyzeFeatures{.data = train, .setting = label}).fitted();
    for (auto* rows : {&train, &validation, &test}) {
      *rows = p.Add(TransformFeatures{.fitted = fitted, .data = *rows}).data();
    }

    auto board = penstock::AddTensorboard(p);
    auto [models, losses] = p.ParallelFor(rates, [&](auto rate) {
      auto fit = p.Add(TrainModel{.fitted = fitted,
                                  .train = train,
                                  .validation = validation,
                                  .rate = rate});
      board.Show(fit.logs());
      return std::tuple(fit.model(), fit.loss());
    });

    auto best = p.Add(PickBest{
        .models = models, .losses = losses, .fitted = fitted, .test = test});
    p.If(best.accuracy() >= min_accuracy, [&] {
       p.Add(Publish{.model = best.model()});
     }).Else([&] { p.Add(Reject{.accuracy = best.accuracy()}); });
    return std::tuple(best.accuracy(), best.model(), fitted, board.uri());
  };

  auto [accuracy, model, fitted, logs] =
      p.WithExitTask(Notify{.status = penstock::FinalStatus()}, job);
  p.Output("accuracy", accuracy);
  p.Output("model", model);
  p.Output("fitted", fitted);
  p.Output("logs", logs);
}

PENSTOCK_PIPELINE("quickstart", Quickstart);

// A typed sweep in which one trial diverges. The best trial then trains until
// it converges. Its trainer is killed on the way, and goes on from a
// checkpoint.
//
//   tools/bazel run //examples/training

#include <cstdint>
#include <tuple>
#include <vector>

#include "examples/training/pick_best.h"
#include "examples/training/train.h"
#include "penstock/components/tensorboard/board.h"
#include "penstock/sdk/pipeline.h"

void Training(penstock::Pipeline& p) {
  auto trials = p.Input<std::vector<Trial>>(
      "trials", {Trial{.rate = 0.002}, Trial{.rate = 5},
                 Trial{.rate = 0.002, .optimizer = Optimizer::kMomentum}});
  auto goal = p.Input<double>("goal", 1e-10).Describe("The loss to reach.");
  auto board = penstock::AddTensorboard(p);

  auto try_one = [&](auto trial) {
    auto fit = p.Add(Train{.trial = trial}).MayFail();
    board.Show(fit.logs());
    return std::tuple(trial, fit.loss(), fit.model());
  };
  auto [left, losses, models] = p.ParallelFor(trials, try_one, {.at_least = 1});
  auto best =
      p.Add(PickBest{.trials = left, .losses = losses, .models = models});

  auto train_more = [&](auto last, int64_t round) {
    auto fit = p.Add(Train{.trial = best.trial(),
                           .start = last,
                           .kill_at = round == 1 ? 60 : 0})
                   .Retry(1);
    board.Show(fit.logs(), "best");
    return std::tuple(fit.model(), fit.loss());
  };
  auto converged = [&](auto, auto loss) { return loss < goal; };
  auto [model, loss] =
      p.Repeat(best.model(), train_more, converged, {.at_most = 8});

  p.Output("optimizer", best.trial().optimizer());
  p.Output("loss", loss);
  p.Output("model", model);
}

PENSTOCK_PIPELINE("training", Training);

// A sweep in which a C++ component and a shell component each fail once.

#include <concepts>
#include <string>
#include <tuple>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/integration/trials/fit.h"
#include "tests/integration/trials/grade.h"

namespace {

void Sweep(penstock::Pipeline& p) {
  auto [rates, scores, models] = p.ParallelFor(
      p.Input<std::vector<double>>("rates", std::vector{10.0, 0.5, 0.0}),
      [&](auto rate) {
        auto fit = p.Add(Fit{.rate = rate}).MayFail();
        auto grade = p.Add(Grade{.model = fit.model()}).MayFail();
        static_assert(std::same_as<decltype(grade.succeeded()),
                                   penstock::Value<std::string>>);
        static_assert(
            std::same_as<decltype(Succeeded(grade)), penstock::Value<bool>>);
        return std::tuple(rate, grade.score(), fit.model());
      },
      {.at_least = 1});
  p.Output("rates", rates);
  p.Output("scores", scores);
  p.Output("models", models);
}

}  // namespace

PENSTOCK_PIPELINE("trials", Sweep);

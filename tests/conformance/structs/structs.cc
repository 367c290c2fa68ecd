// A struct goes from C++ to Python and back. The Python SDK has compiled
// deepen.yaml into the working directory.

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/sdk/pipeline.h"
#include "tests/integration/structs/train.h"

namespace {

void Exchange(penstock::Pipeline& p) {
  penstock::Diagnostics diagnostics;
  const auto deepen = penstock::LoadComponent("deepen.yaml", diagnostics);
  std::cerr << diagnostics.ToString();
  if (deepen == nullptr) std::exit(1);

  auto first = p.Add(
      Train{.trial = ml::Trial{.rate = 2, .seed = p.Input<int64_t>("seed")}});
  auto deeper = p.Add(penstock::Call{deepen,
                                     {{"trial", first.outcome().trial()},
                                      {"used", first.used()}}})
                    .Output<ml::Trial>("Output");
  p.Output("trial",
           p.Add(Train{.trial = deeper, .extra = {}}).outcome().trial());
  p.Output("has_cooldown", deeper.cooldown().has_value());
  p.Output("warmup", deeper.warmup().epochs());
}

}  // namespace

PENSTOCK_PIPELINE("exchange", Exchange);

#include <string>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/conformance/analysis/own_function.h"
#include "tests/conformance/analysis/own_function_sharded.h"

void ApplyOwnFunction(penstock::Pipeline& p) {
  auto data = p.Input<penstock::Dataset>("data");
  const penstock::Shards shards(
      p, {.locations = p.Input<std::vector<std::string>>("locations")});
  auto fitted = p.Add(AnalyzeOwnFunction{.data = data}).fitted();
  p.Output("fitted", fitted);
  p.Output("whole",
           p.Add(TransformOwnFunction{.fitted = fitted, .data = data}).data());
  p.Output("parts", TransformOwnFunctionInShards(p, fitted, shards));
}

PENSTOCK_PIPELINE("apply-own-function", ApplyOwnFunction);

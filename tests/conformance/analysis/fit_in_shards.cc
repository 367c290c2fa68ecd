#include <cstdint>
#include <string>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/conformance/analysis/statistics_sharded.h"

void FitInShards(penstock::Pipeline& p) {
  const penstock::Shards shards(
      p, {.locations = p.Input<std::vector<std::string>>("locations"),
          .max_shards = p.Input<int64_t>("max_shards", 200)});
  auto fitted = AnalyzeStatisticsInShards(
      p, shards, {.setting = p.Input<std::string>("columns")});
  p.Output("fitted", fitted);
  p.Output("parts", TransformInShards(p, fitted, shards));
}

PENSTOCK_PIPELINE("fit-in-shards", FitInShards);

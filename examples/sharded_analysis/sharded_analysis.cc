// Fits and applies the function of trips.cc, with a task for each file.
//
//   tools/bazel run //examples/sharded_analysis -- run --param data=/data/trips

#include <string>

#include "examples/sharded_analysis/trips_sharded.h"
#include "penstock/sdk/pipeline.h"

void ShardedAnalysis(penstock::Pipeline& p) {
  auto data = p.Input<std::string>("data").Describe(
      "A folder of files with the columns fare and company: its absolute path "
      "or URI.");
  const penstock::Shards trips(p, {.locations = {data}});
  auto fitted = AnalyzeTripsInShards(p, trips);
  p.Output("fitted", fitted);
  p.Output("parts",
           TransformInShards(p, fitted, trips, {.output_format = "csv"}));
}

PENSTOCK_PIPELINE("sharded-analysis", ShardedAnalysis);

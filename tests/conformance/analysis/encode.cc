#include <string>
#include <vector>

#include "penstock/sdk/pipeline.h"
#include "tests/conformance/analysis/encoders_sharded.h"

void Encode(penstock::Pipeline& p) {
  const penstock::Shards shards(
      p, {.locations = p.Input<std::vector<std::string>>("locations")});
  auto fitted = AnalyzeEncodersInShards(p, shards);
  p.Output("fitted", fitted);
  p.Output("parts",
           TransformInShards(p, fitted, shards, {.treat_as = "training"}));
}

PENSTOCK_PIPELINE("encode", Encode);

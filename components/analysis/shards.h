// Analysis of data that is too large for one task. For a penstock_analysis
// named `features`, a pipeline includes features_sharded.h and writes:
//
//   penstock::Shards train(p, {.locations = {"s3://lake/clicks/"}});
//   auto fitted = AnalyzeFeaturesInShards(p, train);
//   auto parts = penstock::TransformInShards(p, fitted, train);
//
// See docs/reference/analysis.md.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_SHARDS_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_SHARDS_H_

#include <algorithm>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "penstock/components/analysis/list_shards.h"  // IWYU pragma: export
#include "penstock/components/analysis/transform_shard.h"
#include "penstock/sdk/pipeline.h"

namespace penstock {

// Data files, in groups that one task each reads.
//
// The names of one shard's files may take 100 KiB. A merge gets all its parts
// in one argument of a command, which on a cluster has room for about 400. A
// file that changes during a run fails it, and so does one that is reached
// twice.
class Shards {
 public:
  // Adds the task that lists them. It is never cached, so later tasks are
  // reused just as long as their files stay the same.
  Shards(Pipeline& p, const ListShards& files,
         std::source_location site = std::source_location::current())
      : items_(p.Add(files, site).Caching(false).shards()) {}

  // For Penstock's own use.
  const Value<std::vector<Dict>>& internal_items() const { return items_; }

 private:
  Value<std::vector<Dict>> items_;
};

struct AnalyzeInShardsOptions {
  // Text for a function that takes a Context.
  Value<std::string> setting = "";
  // How many shards may be read at once; 0 means all.
  int parallelism = 0;
};

struct TransformInShardsOptions {
  // "parquet", "csv" or "tsv".
  Value<std::string> output_format = "parquet";
  // How many shards may be read at once; 0 means all.
  int parallelism = 0;
  // For a target encoding: "training" if the fit has read these shards, and
  // otherwise "new".
  Value<std::string> treat_as = "";
  // These mean what the inputs of TransformData do.
  Value<std::vector<std::string>> only = std::vector<std::string>();
  Value<std::vector<std::string>> without = std::vector<std::string>();
  Value<std::string> part = "";
  Value<bool> all_rows = false;
  Value<std::vector<std::string>> pass = std::vector<std::string>();
  Value<bool> float32 = false;
};

// Gives a folder for each shard, with a file for each of its files, in order.
template <typename Task = internal::TransformShard>
Collected<Dataset> TransformInShards(
    Pipeline& p, const Value<Model>& fitted, const Shards& shards,
    const TransformInShardsOptions& options = {},
    std::source_location site = std::source_location::current()) {
  const auto transform = [&](const Value<Dict>& shard) {
    return p
        .Add(Task{.fitted = fitted,
                  .shard = shard,
                  .output_format = options.output_format,
                  .treat_as = options.treat_as,
                  .only = options.only,
                  .without = options.without,
                  .part = options.part,
                  .all_rows = options.all_rows,
                  .pass = options.pass,
                  .float32 = options.float32},
             site)
        .data();
  };
  return p.ParallelFor(
      shards.internal_items(), transform,
      {.display_name = "Transform shards", .parallelism = options.parallelism},
      site);
}

namespace internal {

// Scan and Merge are the task classes of one function; rounds.h has their work.
template <typename Scan, typename Merge>
Value<Model> AddRounds(Pipeline& p, int rounds, const Shards& shards,
                       const AnalyzeInShardsOptions& options,
                       std::source_location site) {
  // A function with no analyzers needs a round too, to see how the data is
  // read.
  rounds = std::max(rounds, 1);
  std::optional<Value<Model>> earlier;
  for (int round = 1; round <= rounds; ++round) {
    const auto add = [&](auto task) {
      if (earlier) task.earlier = *earlier;
      return p.Add(task, site);
    };
    const auto parts = p.ParallelFor(
        shards.internal_items(),
        [&](const Value<Dict>& shard) {
          return add(Scan{.shard = shard, .setting = options.setting}).part();
        },
        {.display_name =
             "Scan " + std::to_string(round) + " of " + std::to_string(rounds),
         .parallelism = options.parallelism},
        site);
    earlier = add(Merge{.parts = parts,
                        .setting = options.setting,
                        .rounds_left = rounds - round})
                  .fitted();
  }
  return *earlier;
}

}  // namespace internal
}  // namespace penstock

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_SHARDS_H_

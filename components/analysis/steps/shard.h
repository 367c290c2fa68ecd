// A shard is an item of a loop: some files, their versions, and how to read
// them. So it is in the cache key of the task that reads them.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_STEPS_SHARD_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_STEPS_SHARD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/runtime/analysis/dataset.h"

namespace penstock::analysis::internal {

// A list of from one to `max_shards` shards, which have the files in order.
absl::StatusOr<nlohmann::json> MakeShards(
    const std::vector<std::string>& locations, const Reading& reading,
    int64_t max_shards);

absl::StatusOr<std::vector<Dataset>> OpenShard(const nlohmann::json& shard);

// Fails if a file has changed, since phases would then have read different
// data. Call it after reading.
absl::Status CheckAsListed(const nlohmann::json& shard);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_STEPS_SHARD_H_

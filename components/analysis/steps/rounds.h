// The steps of a sharded fit. In each round every shard is scanned into a part,
// and one merge makes the results that the next round starts from.
//
// A round is a phase. For a function that adapts, a round before those finds
// the columns, and rounds after its last phase read nothing.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ROUNDS_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ROUNDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/function.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::analysis::internal {

struct Round {
  UserFunction function;
  std::string setting;
  // What the merge of the round before wrote.
  std::optional<InputArtifact> earlier;
};

absl::Status ScanShard(const Round& round, const nlohmann::json& shard,
                       const std::string& output);

// With no rounds left, it writes the fitted transform.
absl::Status MergeShards(const Round& round,
                         const std::vector<InputArtifact>& parts,
                         int64_t rounds_left, const std::string& output);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_STEPS_ROUNDS_H_

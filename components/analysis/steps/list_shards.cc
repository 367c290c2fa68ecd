#include "absl/status/status.h"
#include "penstock/components/analysis/list_shards.body.h"
#include "penstock/components/analysis/steps/files.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/sdk/base/status.h"

namespace penstock {

absl::Status RunListShards(const ListShardsArgs& in, ListShardsResults& out) {
  PENSTOCK_ASSIGN_OR_RETURN(
      out.shards,
      analysis::internal::MakeShards(
          in.locations, analysis::internal::Reading::Of(in), in.max_shards));
  return absl::OkStatus();
}

}  // namespace penstock

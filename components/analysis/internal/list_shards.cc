#include "absl/status/status.h"
#include "penstock/compiler/diagnostics/status_macros.h"
#include "penstock/components/analysis/internal/files.h"
#include "penstock/components/analysis/internal/shard.h"
#include "penstock/components/analysis/list_shards.body.h"

namespace penstock {

absl::Status RunListShards(const ListShardsArgs& in, ListShardsResults& out) {
  PENSTOCK_ASSIGN_OR_RETURN(
      out.shards,
      analysis::internal::MakeShards(
          in.locations, analysis::internal::Reading::Of(in), in.max_shards));
  return absl::OkStatus();
}

}  // namespace penstock

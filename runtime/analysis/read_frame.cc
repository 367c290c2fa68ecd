#include "penstock/runtime/analysis/read_frame.h"

#include <cstddef>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/times/day_order.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace {

absl::Status Fill(const internal::DataSource& source,
                  std::span<const Field> columns, Frame& frame) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto scan, source.Open(columns));
  while (true) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto chunk, scan->Next());
    if (!chunk) return absl::OkStatus();
    PENSTOCK_RETURN_IF_ERROR(chunk->Read([&](const internal::Batch& batch) {
      for (size_t i = 0; i < frame.size(); ++i)
        internal::Append(batch.columns[i], frame[i]);
      return absl::OkStatus();
    }));
  }
}

}  // namespace

absl::StatusOr<Frame> ReadFrame(const Dataset& dataset,
                                std::span<const Field> columns) {
  Frame frame;
  for (const Field& column : columns)
    frame.emplace_back(column.name, column.type);
  PENSTOCK_RETURN_IF_ERROR(penstock::internal::At(
      dataset.name(),
      Fill(internal::WithDayOrders(dataset, columns).internal_source(), columns,
           frame)));
  return frame;
}

}  // namespace penstock::analysis

// The analyzers behind a target encoding.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_LABEL_MOMENTS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_LABEL_MOMENTS_H_

#include <cstdint>
#include <optional>

#include "penstock/runtime/analysis/columns.h"

namespace penstock::analysis::internal::analyzers {

inline constexpr int64_t kMaxFolds = 100;

// The two tables that kernels/target_encoding.h describes.
struct EncodingTables {
  NodePtr of_keys;
  NodePtr of_others;
};

// `label` is a column of numbers. With no `smooth`, each key gets its own.
EncodingTables MakeEncodingTables(const NodePtr& key, const NodePtr& label,
                                  const NodePtr& fold,
                                  std::optional<double> smooth);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_LABEL_MOMENTS_H_

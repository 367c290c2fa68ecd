// Buckets whose boundaries differ from key to key.
//
//   out.Add("price", BucketizePerKey(in.Number("price"), in.Text("shop"), 4));
//
// A key is text or an integer. A list has one key, or one for each item.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KEYED_BUCKETS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KEYED_BUCKETS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/features.h"
#include "penstock/runtime/analysis/lookups.h"
#include "penstock/runtime/analysis/tables.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

struct BucketizePerKeyOptions {
  // As in QuantileOptions, for the values of each key.
  std::optional<double> epsilon;
  // The id for a key that had no values in the fit, or std::nullopt for null.
  std::optional<int64_t> default_id = -1;
};

namespace internal::analyzers {

NodePtr MakeQuantilesPerKey(NodePtr x, NodePtr key, int64_t buckets,
                            const QuantileOptions& options);
NodePtr MakeBucketsPerKey(NodePtr x, NodePtr key, NodePtr boundaries,
                          std::optional<int64_t> default_id);

}  // namespace internal::analyzers

// What Quantiles() gives for the values of each key, as a list. The keys
// ascend, and those that have no values are left out.
template <internal::MadeOf<double, int64_t> T,
          internal::MadeOf<std::string, int64_t> K>
auto QuantilesPerKey(const Column<T>& x, const Column<K>& key, int64_t buckets,
                     const QuantileOptions& options = {}) {
  return Table<PerKey<typename internal::Traits<K>::Item, std::vector<double>>>(
      internal::analyzers::MakeQuantilesPerKey(
          x.internal_node(), key.internal_node(), buckets, options));
}

// Ids from 0 to `buckets` - 1, for equal shares of each key's values. A tie
// with a boundary goes up. Null, NaN and a null key give null.
template <internal::MadeOf<double, int64_t> T, internal::KeysFor<T> K>
internal::ColumnLike<T, int64_t> BucketizePerKey(
    const Column<T>& x, const Column<K>& key, int64_t buckets,
    const BucketizePerKeyOptions& options = {}) {
  const auto boundaries = QuantilesPerKey(x, key, buckets, {options.epsilon});
  return internal::ColumnLike<T, int64_t>(
      internal::analyzers::MakeBucketsPerKey(
          x.internal_node(), key.internal_node(), boundaries.internal_node(),
          options.default_id));
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KEYED_BUCKETS_H_

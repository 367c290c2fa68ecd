// Replaces a key by the mean label of its rows, without leaking the label.
//
//   auto fold = Folds(5, in.Integer("trip_id"));
//   out.Add("company", TargetEncode(in.Text("company"), in.Number("tip"),
//   fold));
//
// The value is cross-fitted. A row that the fit has read gets the mean of the
// other folds, so its own label never moves it. A new row gets the mean of all
// the data, and needs neither a label nor a fold. row_origin.h has the calls
// that tell a fitted transform which of the two it is given.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TARGET_ENCODING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TARGET_ENCODING_H_

#include <cstdint>
#include <optional>
#include <string>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/lookups.h"
#include "penstock/runtime/analysis/mappers.h"
#include "penstock/runtime/analysis/row_origin.h"  // IWYU pragma: export
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

struct TargetEncodeOptions {
  // A key's mean is drawn towards the mean of all labels, as if the key had
  // this many more rows with that label. By default it is the variance of the
  // key's labels over that of all, which is scikit-learn's "auto".
  std::optional<double> smooth;
};

namespace internal::analyzers {

NodePtr MakeFolds(int64_t count, NodePtr text);
NodePtr MakeTargetEncoding(NodePtr key, NodePtr label, NodePtr fold,
                           const TargetEncodeOptions& options);

}  // namespace internal::analyzers

// Deals the rows into 2 to 100 folds by a hash of `columns`: an id, or enough
// columns to tell most rows apart. The result is never null.
template <internal::Item... T>
  requires(sizeof...(T) > 0)
Column<int64_t> Folds(int64_t count, const Column<T>&... columns) {
  const auto text = Concat(Concat(FillNull(ToText(columns), ""), "\x1f")...);
  return Column<int64_t>(
      internal::analyzers::MakeFolds(count, text.internal_node()));
}

// Gives what scikit-learn's TargetEncoder gives with the same folds. Null is a
// key like any other, and an unseen key gives the mean of all labels.
//
// A label is a number, an integer or a Boolean, and the fit skips a row whose
// label is null, NaN or infinite. Every other row needs a fold from 0 to 99.
// Planning fails if `fold` reads a column that `label` reads.
//
// A skipped row with a null fold gets the value of a new row. For classes,
// encode `label == "a"` for each. An analyzer of the encoding, as in ZScore(),
// sees the values of training rows, and the rows of a later part of a split
// count as new. The fit takes one phase, and about 100 bytes for each key in
// each fold.
template <internal::LookupKey K, internal::Item L>
  requires internal::MadeOf<L, double, int64_t, bool>
Column<double> TargetEncode(const Column<K>& key, const Column<L>& label,
                            const Column<int64_t>& fold,
                            const TargetEncodeOptions& options = {}) {
  return Column<double>(internal::analyzers::MakeTargetEncoding(
      key.internal_node(), internal::WithNumbers(label.internal_node()),
      fold.internal_node(), options));
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TARGET_ENCODING_H_

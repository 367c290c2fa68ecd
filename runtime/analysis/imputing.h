// Exact statistics for filling in missing values and for clipping.
//
//   out.Add("age", Impute(age, Median(age)));
//   out.Add("city", Impute(city, Mode(city)));
//   out.Add("fare", Clip(fare, Quantile(fare, 0.01), Quantile(fare, 0.99)));
//
// Like Mean(), they skip null, NaN and infinities, and take every item of a
// list. With no values the statistic is null, and the fit has a warning.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_IMPUTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_IMPUTING_H_

#include <cstdint>
#include <string>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/internal/arguments.h"
#include "penstock/runtime/analysis/lookups.h"
#include "penstock/runtime/analysis/mappers.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal::analyzers {

// `name` is what plans and messages call the analyzer.
NodePtr MakeQuantile(std::string name, NodePtr x, double share);
NodePtr MakeMode(NodePtr x);

}  // namespace internal::analyzers

// The sorted value at index share * (n - 1), counted from 0, and linearly in
// between two values, as NumPy's default. `share` is from 0 to 1.
//
// It is exact for any amount of data. That takes two phases: the first narrows
// down the place, and the second holds at most one value in 200. That is 40 MB
// for a billion rows. New data usually moves the place, so the second phase
// then reads cached datasets again.
template <internal::MadeOf<double, int64_t> T>
Column<double> Quantile(const Column<T>& x, double share) {
  return Column<double>(
      internal::analyzers::MakeQuantile("Quantile", x.internal_node(), share));
}

// Quantile(x, 0.5): the middle value, or the mean of the middle two.
template <internal::MadeOf<double, int64_t> T>
Column<double> Median(const Column<T>& x) {
  return Column<double>(
      internal::analyzers::MakeQuantile("Median", x.internal_node(), 0.5));
}

// The most frequent value, and among equally frequent ones the least. Text
// compares by its bytes. Memory grows with the distinct values, as for
// Vocabulary().
template <internal::MadeOf<double, int64_t, bool, std::string> T>
auto Mode(const Column<T>& x) {
  return Column<typename internal::Traits<T>::Item>(
      internal::analyzers::MakeMode(x.internal_node()));
}

// Gives `fill` in place of null and of NaN, which FillNull() leaves.
template <internal::AnyArgument A, internal::SameKind<A> B>
auto Impute(const A& x, const B& fill) {
  if constexpr (internal::ArgumentOf<A, double>) {
    return FillNull(Where(IsNan(x), fill, x), fill);
  } else {
    return FillNull(x, fill);
  }
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_IMPUTING_H_

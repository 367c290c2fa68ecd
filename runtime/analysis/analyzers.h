// Analyzers, which reduce a column of the whole data to a statistic or a table.
//
//   out.Add("centred", x - Mean(x));
//   out.Keep("cities", Vocabulary(in.Text("city"), {.top_k = 1000}));
//
// They skip null and NaN. Of a column of lists they take every item. Where two
// columns go together, a single value is repeated over the other's list, and
// two lists must be equally long.
//
// If there are no values, the fit has a warning, a table has no rows, and a
// statistic is null, except that a count or a sum is 0.
//
// Arithmetic is in float64. Minima, maxima and sums of integers are exact;
// elsewhere an integer beyond 2^53 is rounded. A mean, a variance or a total of
// weights that overflows is an error.
//
// These groups of analyzers share one partial result, and one cache entry, if
// their columns are the same: Min() and Max(); Mean() and Variance();
// Quantiles() with one epsilon; Vocabulary(), CountPerKey() and Mode();
// Covariance() and Pca(). So another `buckets`, `top_k` or `components` reads
// no cached data again.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ANALYZERS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ANALYZERS_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/tables.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

struct QuantileOptions {
  // The most that a boundary's rank is off, as a share of all values. From
  // 1e-6 to 0.5. By default 1 / buckets, or 0.01 if that is less.
  std::optional<double> epsilon;
};

// T is std::string or int64_t.
template <typename T>
struct VocabularyOptions {
  // Keeps this many of the most frequent tokens.
  std::optional<int64_t> top_k;
  // Keeps the tokens whose count is at least this.
  double frequency_threshold = 0;
  // These come first, whatever their counts, and on top of `top_k`.
  std::vector<T> reserved_tokens;
};

namespace internal::analyzers {

template <typename T>
using ItemOf = typename Traits<T>::Item;

template <typename T>
concept Numeric =
    std::same_as<ItemOf<T>, double> || std::same_as<ItemOf<T>, int64_t>;
template <typename T>
concept Categorical =
    std::same_as<ItemOf<T>, std::string> || std::same_as<ItemOf<T>, int64_t>;

enum class Statistic { kMin, kMax, kSum, kSize, kMean, kVariance };
enum class Scope { kWhole, kElementwise };
enum class Counting { kExact, kApproximate };

// `weights` may be null.
NodePtr MakeStatistic(Statistic statistic, Scope scope, NodePtr x);
NodePtr MakeRowCount(NodePtr x);
NodePtr MakeQuantiles(Scope scope, NodePtr x, NodePtr weights, int64_t buckets,
                      const QuantileOptions& options);
NodePtr MakeVocabulary(Counting counting, NodePtr x, NodePtr weights,
                       const VocabularyOptions<std::string>& options);
NodePtr MakeVocabulary(Counting counting, NodePtr x, NodePtr weights,
                       const VocabularyOptions<int64_t>& options);
NodePtr MakeCountPerKey(NodePtr key);
NodePtr MakePerKey(Statistic statistic, NodePtr x, NodePtr key);
NodePtr MakeDocumentFrequency(NodePtr x);
NodePtr MakeHistogram(NodePtr x, const std::vector<double>& edges);
NodePtr MakeEvenHistogram(NodePtr x, int64_t bins);
NodePtr MakeCovariance(NodePtr x);
NodePtr MakePca(NodePtr x, int64_t components);

template <typename R, typename T>
Column<R> Whole(Statistic statistic, const Column<T>& x) {
  return Column<R>(MakeStatistic(statistic, Scope::kWhole, x.internal_node()));
}

template <typename R, typename T>
Column<std::vector<R>> Elementwise(Statistic statistic, const Column<T>& x) {
  return Column<std::vector<R>>(
      MakeStatistic(statistic, Scope::kElementwise, x.internal_node()));
}

template <typename R, typename T, typename K>
Table<PerKey<ItemOf<K>, R>> Keyed(Statistic statistic, const Column<T>& x,
                                  const Column<K>& key) {
  return Table<PerKey<ItemOf<K>, R>>(
      MakePerKey(statistic, x.internal_node(), key.internal_node()));
}

}  // namespace internal::analyzers

// Min, Max and Sum take infinities. A sum of integers must fit in int64_t.
template <internal::analyzers::Numeric T>
auto Min(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<a::ItemOf<T>>(a::Statistic::kMin, x);
}
template <internal::analyzers::Numeric T>
auto Max(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<a::ItemOf<T>>(a::Statistic::kMax, x);
}
template <internal::analyzers::Numeric T>
auto Sum(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<a::ItemOf<T>>(a::Statistic::kSum, x);
}

// The number of values that are neither null nor NaN.
template <typename T>
Column<int64_t> Size(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<int64_t>(a::Statistic::kSize, x);
}

// The number of rows, with the null and the empty ones.
template <typename T>
Column<int64_t> RowCount(const Column<T>& x) {
  return Column<int64_t>(internal::analyzers::MakeRowCount(x.internal_node()));
}

// Mean and Variance skip infinities. The variance's divisor is n. The variance
// of a constant is exactly 0.
template <internal::analyzers::Numeric T>
Column<double> Mean(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<double>(a::Statistic::kMean, x);
}
template <internal::analyzers::Numeric T>
Column<double> Variance(const Column<T>& x) {
  namespace a = internal::analyzers;
  return a::Whole<double>(a::Statistic::kVariance, x);
}

// The `buckets` - 1 boundaries that cut the finite values into equal shares.
// Boundary k is the sorted value at index floor(k * n / buckets): exactly for
// fewer than 32,768 values, and otherwise within epsilon * n places.
//
// `buckets` is from 1 to 1,000,000, and boundaries may repeat. The bound holds
// for any split into datasets and any order. The sketch uses no randomness, so
// the same datasets give the same boundaries. It holds about 32,768 values, and
// at most 64 / epsilon + 1 points of 16 bytes for each doubling of the data
// beyond that.
template <internal::analyzers::Numeric T>
Table<Boundaries> Quantiles(const Column<T>& x, int64_t buckets,
                            const QuantileOptions& options = {}) {
  namespace a = internal::analyzers;
  return Table<Boundaries>(a::MakeQuantiles(a::Scope::kWhole, x.internal_node(),
                                            nullptr, buckets, options));
}

// A value counts as often as its weight says. A weight that is 0, null or NaN
// skips the value, and a negative or infinite one is an error.
template <internal::analyzers::Numeric T, internal::analyzers::Numeric W>
Table<Boundaries> Quantiles(const Column<T>& x, const Column<W>& weights,
                            int64_t buckets,
                            const QuantileOptions& options = {}) {
  namespace a = internal::analyzers;
  return Table<Boundaries>(a::MakeQuantiles(a::Scope::kWhole, x.internal_node(),
                                            weights.internal_node(), buckets,
                                            options));
}

// The distinct tokens, by count descending and then by bytes descending.
// Integers compare as decimal text. Gives a Table<Tokens<...>>.
//
// Counting takes 32 to 40 bytes for each distinct token, and a token of more
// than 8 bytes takes its length and 8 more. Putting the tokens in order takes
// about as much again. The limit is about 2^30 tokens.
template <internal::analyzers::Categorical T>
auto Vocabulary(
    const Column<T>& x,
    const VocabularyOptions<internal::analyzers::ItemOf<T>>& options = {}) {
  namespace a = internal::analyzers;
  return Table<Tokens<a::ItemOf<T>>>(a::MakeVocabulary(
      a::Counting::kExact, x.internal_node(), nullptr, options));
}

// With sums of weights for counts. Weights are as for Quantiles.
template <internal::analyzers::Categorical T, internal::analyzers::Numeric W>
auto Vocabulary(
    const Column<T>& x, const Column<W>& weights,
    const VocabularyOptions<internal::analyzers::ItemOf<T>>& options = {}) {
  namespace a = internal::analyzers;
  return Table<Tokens<a::ItemOf<T>>>(
      a::MakeVocabulary(a::Counting::kExact, x.internal_node(),
                        weights.internal_node(), options));
}

// A vocabulary in memory that depends on `top_k`, which it needs, and not on
// the number of distinct tokens. A count is never too high, and is too low by
// at most total / (4 * top_k + 1).
//
// It keeps max(4,096, 4 * top_k) Misra-Gries counters, and is exact for up to
// that many distinct tokens. With more, it may give fewer than `top_k`, which
// is at most 10,000,000.
template <internal::analyzers::Categorical T>
auto ApproximateVocabulary(
    const Column<T>& x,
    const VocabularyOptions<internal::analyzers::ItemOf<T>>& options) {
  namespace a = internal::analyzers;
  return Table<Tokens<a::ItemOf<T>>>(a::MakeVocabulary(
      a::Counting::kApproximate, x.internal_node(), nullptr, options));
}
template <internal::analyzers::Categorical T, internal::analyzers::Numeric W>
auto ApproximateVocabulary(
    const Column<T>& x, const Column<W>& weights,
    const VocabularyOptions<internal::analyzers::ItemOf<T>>& options) {
  namespace a = internal::analyzers;
  return Table<Tokens<a::ItemOf<T>>>(
      a::MakeVocabulary(a::Counting::kApproximate, x.internal_node(),
                        weights.internal_node(), options));
}

// These give a Table<PerKey<...>> with ascending keys. It lacks the keys that
// have no values.
template <internal::analyzers::Categorical K>
auto CountPerKey(const Column<K>& key) {
  namespace a = internal::analyzers;
  return Table<PerKey<a::ItemOf<K>, int64_t>>(
      a::MakeCountPerKey(key.internal_node()));
}
template <internal::analyzers::Numeric T, internal::analyzers::Categorical K>
auto MinPerKey(const Column<T>& x, const Column<K>& key) {
  namespace a = internal::analyzers;
  return a::Keyed<a::ItemOf<T>>(a::Statistic::kMin, x, key);
}
template <internal::analyzers::Numeric T, internal::analyzers::Categorical K>
auto MaxPerKey(const Column<T>& x, const Column<K>& key) {
  namespace a = internal::analyzers;
  return a::Keyed<a::ItemOf<T>>(a::Statistic::kMax, x, key);
}
template <internal::analyzers::Numeric T, internal::analyzers::Categorical K>
auto MeanPerKey(const Column<T>& x, const Column<K>& key) {
  namespace a = internal::analyzers;
  return a::Keyed<double>(a::Statistic::kMean, x, key);
}
template <internal::analyzers::Numeric T, internal::analyzers::Categorical K>
auto VariancePerKey(const Column<T>& x, const Column<K>& key) {
  namespace a = internal::analyzers;
  return a::Keyed<double>(a::Statistic::kVariance, x, key);
}

// For each token or id, the number of rows that hold it.
template <internal::analyzers::Categorical K>
Table<PerKey<K, double>> DocumentFrequency(const Column<std::vector<K>>& x) {
  return Table<PerKey<K, double>>(
      internal::analyzers::MakeDocumentFrequency(x.internal_node()));
}

// Counts the values from each edge up to, but without, the next. Values outside
// join the end bins. The edges are finite and strictly ascending. With no
// values, each bin counts 0.
template <internal::analyzers::Numeric T>
Table<Bins> Histogram(const Column<T>& x, const std::vector<double>& edges) {
  return Table<Bins>(
      internal::analyzers::MakeHistogram(x.internal_node(), edges));
}

// With `bins` equal bins from the least finite value to the greatest, which
// takes one more phase. A constant column falls in the last bin. The limit is
// 1,000,000 bins.
template <internal::analyzers::Numeric T, std::integral N>
Table<Bins> Histogram(const Column<T>& x, N bins) {
  return Table<Bins>(
      internal::analyzers::MakeEvenHistogram(x.internal_node(), bins));
}

// These give a list with the result for each position. The lists that are not
// null must have one length, of at most 65,536. If every row is null, so is the
// result.
template <internal::analyzers::Numeric T>
Column<std::vector<T>> ElementwiseMin(const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<T>(a::Statistic::kMin, x);
}
template <internal::analyzers::Numeric T>
Column<std::vector<T>> ElementwiseMax(const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<T>(a::Statistic::kMax, x);
}
template <internal::analyzers::Numeric T>
Column<std::vector<T>> ElementwiseSum(const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<T>(a::Statistic::kSum, x);
}
template <internal::analyzers::Numeric T>
Column<std::vector<int64_t>> ElementwiseSize(const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<int64_t>(a::Statistic::kSize, x);
}
template <internal::analyzers::Numeric T>
Column<std::vector<double>> ElementwiseMean(const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<double>(a::Statistic::kMean, x);
}
template <internal::analyzers::Numeric T>
Column<std::vector<double>> ElementwiseVariance(
    const Column<std::vector<T>>& x) {
  namespace a = internal::analyzers;
  return a::Elementwise<double>(a::Statistic::kVariance, x);
}

// A row of boundaries for each position. One with no values is an error.
template <internal::analyzers::Numeric T>
Table<Matrix> ElementwiseQuantiles(const Column<std::vector<T>>& x,
                                   int64_t buckets,
                                   const QuantileOptions& options = {}) {
  namespace a = internal::analyzers;
  return Table<Matrix>(a::MakeQuantiles(
      a::Scope::kElementwise, x.internal_node(), nullptr, buckets, options));
}

// The d x d covariance, with divisor n, of lists of one length d <= 1,024. It
// skips a whole row if an item is null, NaN or infinite.
template <internal::analyzers::Numeric T>
Table<Matrix> Covariance(const Column<std::vector<T>>& x) {
  return Table<Matrix>(internal::analyzers::MakeCovariance(x.internal_node()));
}

// A d x `components` matrix whose columns are unit eigenvectors of the
// covariance, largest eigenvalue first. In each, the item of the greatest
// magnitude is positive; among equals, the first. Where eigenvalues are equal,
// the basis depends on rounding. Project() of lookups.h applies the matrix.
template <internal::analyzers::Numeric T>
Table<Matrix> Pca(const Column<std::vector<T>>& x, int64_t components) {
  return Table<Matrix>(
      internal::analyzers::MakePca(x.internal_node(), components));
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ANALYZERS_H_

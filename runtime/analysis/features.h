// Mappers that bring their own analyzer.
//
//   out.Add("fare", ZScore(in.Number("fare")));
//   out.Add("age", Bucketize(in.Number("age"), 10));
//   out.Add("city", VocabularyId(in.Text("city"), {.top_k = 1000}));
//
// They take a column of values or, item by item, of lists. Null gives null.
// NaN gives NaN, or null in place of an id. To fit on one column and apply to
// another, or for weights, join analyzers.h and lookups.h yourself.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FEATURES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FEATURES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/fallback.h"
#include "penstock/runtime/analysis/lookups.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// Scalers compute in float64, so they round integers above 2^53. Numbers are
// equal up to rounding if their deviation is at most 2^-48 times the size of
// their mean, or max - min at most that times the size of the minimum. So 19.99
// and 19.990000000000002 are constant, and -1e-15 and 1e-15 are not. Integers
// must be exactly equal.
struct ScaleOptions {
  // If all values of the fit, a position or a key are equal up to rounding.
  Fallback constant = Fallback::Shift();
  // If the fit, or a position, has no values.
  Fallback empty = Fallback::Error();
  // If the fit has no values for a key. Only the PerKey scalers read it.
  Fallback unseen = Fallback::Error();
};

// The members of VocabularyOptions and of OovOptions.
template <typename K>
struct VocabularyIdOptions {
  std::optional<int64_t> top_k;
  double frequency_threshold = 0;
  std::vector<K> reserved_tokens;
  std::optional<int64_t> default_id = OovOptions().default_id;
  int64_t oov_buckets = 0;
};

namespace internal {

// A key for each row, or for each item of a list.
template <typename K, typename T>
concept KeysFor =
    MadeOf<K, std::string, int64_t> && (kTypeOf<T>.list || !kTypeOf<K>.list);

NodePtr MakeScaler(std::string name, std::vector<NodePtr> operands, double low,
                   double high, const ScaleOptions& options);

template <typename T, typename... Others>
ColumnLike<T, double> Scaled(std::string name, double low, double high,
                             const ScaleOptions& options, const Column<T>& x,
                             const Others&... others) {
  return ColumnLike<T, double>(MakeScaler(
      std::move(name), {x.internal_node(), others.internal_node()...}, low,
      high, options));
}

}  // namespace internal

// (x - mean) / sqrt(variance).
template <internal::MadeOf<double, int64_t> T>
auto ZScore(const Column<T>& x, const ScaleOptions& options = {}) {
  return internal::Scaled("ZScore", 0, 1, options, x, Mean(x), Variance(x));
}

// Maps the fit's minimum to `low` and its maximum to `high`, and does not clip.
// The fit fails on an infinite value.
template <internal::MadeOf<double, int64_t> T>
auto ScaleByMinMax(const Column<T>& x, double low, double high,
                   const ScaleOptions& options = {}) {
  return internal::Scaled("ScaleByMinMax", low, high, options, x, Min(x),
                          Max(x));
}
template <internal::MadeOf<double, int64_t> T>
auto ScaleTo01(const Column<T>& x, const ScaleOptions& options = {}) {
  return ScaleByMinMax(x, 0, 1, options);
}

// The same within each key, which is text or an integer. A list has one key, or
// one for each item. A null key gives null.
template <internal::MadeOf<double, int64_t> T, internal::KeysFor<T> K>
auto ZScorePerKey(const Column<T>& x, const Column<K>& key,
                  const ScaleOptions& options = {}) {
  return internal::Scaled("ZScorePerKey", 0, 1, options, x, key,
                          MeanPerKey(x, key), VariancePerKey(x, key));
}
template <internal::MadeOf<double, int64_t> T, internal::KeysFor<T> K>
auto ScaleByMinMaxPerKey(const Column<T>& x, const Column<K>& key, double low,
                         double high, const ScaleOptions& options = {}) {
  return internal::Scaled("ScaleByMinMaxPerKey", low, high, options, x, key,
                          MinPerKey(x, key), MaxPerKey(x, key));
}
template <internal::MadeOf<double, int64_t> T, internal::KeysFor<T> K>
auto ScaleTo01PerKey(const Column<T>& x, const Column<K>& key,
                     const ScaleOptions& options = {}) {
  return ScaleByMinMaxPerKey(x, key, 0, 1, options);
}

// The same for each position. A list of another length than the fit's is an
// error.
template <internal::MadeOf<double, int64_t> T>
auto ElementwiseZScore(const Column<std::vector<T>>& x,
                       const ScaleOptions& options = {}) {
  return internal::Scaled("ElementwiseZScore", 0, 1, options, x,
                          ElementwiseMean(x), ElementwiseVariance(x));
}
template <internal::MadeOf<double, int64_t> T>
auto ElementwiseScaleByMinMax(const Column<std::vector<T>>& x, double low,
                              double high, const ScaleOptions& options = {}) {
  return internal::Scaled("ElementwiseScaleByMinMax", low, high, options, x,
                          ElementwiseMin(x), ElementwiseMax(x));
}
template <internal::MadeOf<double, int64_t> T>
auto ElementwiseScaleTo01(const Column<std::vector<T>>& x,
                          const ScaleOptions& options = {}) {
  return ElementwiseScaleByMinMax(x, 0, 1, options);
}

// Ids from 0 to `buckets` - 1, for equal shares of the fit's values. Repeated
// boundaries leave ids unused. After a fit with no values every id is 0. The
// fit warns of that, and if one bucket holds all values.
template <internal::MadeOf<double, int64_t> T>
auto Bucketize(const Column<T>& x, int64_t buckets,
               const QuantileOptions& options = {}) {
  return ApplyBuckets(x, Quantiles(x, buckets, options));
}
template <internal::MadeOf<double, int64_t> T>
auto ElementwiseBucketize(const Column<std::vector<T>>& x, int64_t buckets,
                          const QuantileOptions& options = {}) {
  return ApplyBuckets(x, ElementwiseQuantiles(x, buckets, options));
}

// Ids from 0 for the reserved tokens, and then from the most frequent on.
template <internal::MadeOf<std::string, int64_t> T>
auto VocabularyId(const Column<T>& tokens,
                  const VocabularyIdOptions<typename internal::Traits<T>::Item>&
                      options = {}) {
  return ApplyVocabulary(
      tokens,
      Vocabulary(tokens, {options.top_k, options.frequency_threshold,
                          options.reserved_tokens}),
      {options.default_id, options.oov_buckets});
}

// ApplyTfIdf() with the frequencies and the number of rows of the fit.
WeightedIds TfIdf(const Column<std::vector<int64_t>>& ids,
                  const TfIdfOptions& options = {});

// A position for each id that VocabularyId() can give from 0 up. By default an
// OOV token sets none.
Column<std::vector<double>> OneHot(
    const Column<std::string>& token,
    const VocabularyIdOptions<std::string>& options = {});
Column<std::vector<double>> MultiHot(
    const Column<std::vector<std::string>>& tokens,
    const VocabularyIdOptions<std::string>& options = {});

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FEATURES_H_

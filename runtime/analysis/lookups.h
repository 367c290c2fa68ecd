// Mappers that look values up in a table, and tables made of literals.
//
//   auto cities = Vocabulary(in.Text("from"));
//   out.Add("from", ApplyVocabulary(in.Text("from"), cities));
//   out.Add("to", ApplyVocabulary(in.Text("to"), cities, {.oov_buckets = 10}));
//   out.Add("age", ApplyBuckets(in.Number("age"), FixedBoundaries({18, 65})));
//
// They take a column of values or, item by item, of lists. Null gives null.
//
// A table has at most 2^31 - 1 keys. Each mapper builds an index of 8 bytes a
// key, or up to 32 in a small table, when it is first applied.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_LOOKUPS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_LOOKUPS_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/tables.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// What a token gives that is out of the vocabulary (OOV).
struct OovOptions {
  // Its id, or std::nullopt for null.
  std::optional<int64_t> default_id = -1;
  // If above 0, its id is the vocabulary's size plus its XXH3-64 hash modulo
  // this. An integer hashes as decimal text.
  int64_t oov_buckets = 0;
};

// What Lookup() gives for a key that is not in the table.
enum class UnseenKey { kNull, kError };

struct TfIdfOptions {
  // Whether idf is 1 + ln((N + 1) / (df + 1)) or 1 + ln(N / df). The latter is
  // null for an id that no row of the fit held.
  bool smooth = true;
};

// Two lists of equal length in each row.
struct WeightedIds {
  // Distinct and ascending.
  Column<std::vector<int64_t>> ids;
  Column<std::vector<double>> weights;
};

namespace internal {

template <typename T>
concept LookupKey = std::same_as<T, std::string> || std::same_as<T, int64_t>;

// T is a value or a list, whose items are one of `Items`.
template <typename T, typename... Items>
concept MadeOf = (std::same_as<typename Traits<T>::Item, Items> || ...);

// A column of the form of T, with items of U.
template <typename T, typename U>
using ColumnLike = Column<typename Traits<T>::template With<U>>;

NodePtr MakeApplyVocabulary(NodePtr tokens, NodePtr vocabulary,
                            const OovOptions& options);
NodePtr MakeApplyBuckets(NodePtr x, NodePtr boundaries);
NodePtr MakeElementwiseBuckets(NodePtr x, NodePtr boundaries);
NodePtr MakeInterpolation(NodePtr x, NodePtr boundaries);
// `operands` are the key, the table and maybe a value for unseen keys.
NodePtr MakeLookup(Type type, std::vector<NodePtr> operands, UnseenKey unseen);
NodePtr MakeTableSize(NodePtr table);
NodePtr MakeFixedVocabulary(Array tokens);
NodePtr MakeFixedPerKey(Array keys, Array values);

template <Item T>
void AddItem(Array& array, const T& item) {
  if constexpr (std::same_as<T, std::string>) {
    array.AddText(item);
  } else if constexpr (std::same_as<T, double>) {
    array.AddNumber(item);
  } else if constexpr (std::same_as<T, absl::Time>) {
    array.AddTime(item);
  } else {
    array.AddInteger(item);
  }
}

}  // namespace internal

// Each token's row in `vocabulary`.
template <internal::LookupKey K, internal::MadeOf<K> T>
internal::ColumnLike<T, int64_t> ApplyVocabulary(
    const Column<T>& tokens, const Table<Tokens<K>>& vocabulary,
    const OovOptions& options = {}) {
  return internal::ColumnLike<T, int64_t>(internal::MakeApplyVocabulary(
      tokens.internal_node(), vocabulary.internal_node(), options));
}

// How many boundaries are at most x, so a tie goes up. NaN gives null. Integers
// compare exactly.
template <internal::MadeOf<double, int64_t> T>
internal::ColumnLike<T, int64_t> ApplyBuckets(
    const Column<T>& x, const Table<Boundaries>& boundaries) {
  return internal::ColumnLike<T, int64_t>(internal::MakeApplyBuckets(
      x.internal_node(), boundaries.internal_node()));
}

// With a row of ascending boundaries for each position. A list of another
// length is an error.
template <internal::MadeOf<double, int64_t> T>
Column<std::vector<int64_t>> ApplyBuckets(const Column<std::vector<T>>& x,
                                          const Table<Matrix>& boundaries) {
  return Column<std::vector<int64_t>>(internal::MakeElementwiseBuckets(
      x.internal_node(), boundaries.internal_node()));
}

// Maps boundary i of m to i / (m - 1), linearly in between, and clamps to
// [0, 1]. Infinite boundaries are dropped; the fit fails if none is left. With
// one, it gives 0 below it and otherwise 1. NaN stays NaN.
template <internal::MadeOf<double, int64_t> T>
internal::ColumnLike<T, double> ApplyBucketsWithInterpolation(
    const Column<T>& x, const Table<Boundaries>& boundaries) {
  return internal::ColumnLike<T, double>(internal::MakeInterpolation(
      x.internal_node(), boundaries.internal_node()));
}

// The value of each key.
template <internal::LookupKey K, internal::Item V, internal::MadeOf<K> T>
internal::ColumnLike<T, V> Lookup(const Column<T>& key,
                                  const Table<PerKey<K, V>>& table,
                                  UnseenKey unseen = UnseenKey::kNull) {
  return internal::ColumnLike<T, V>(internal::MakeLookup(
      {internal::kTypeOf<V>.kind, internal::kTypeOf<T>.list},
      {key.internal_node(), table.internal_node()}, unseen));
}

// The same, with a literal, a statistic or a column for unseen keys.
template <internal::LookupKey K, internal::Item V, internal::MadeOf<K> T>
internal::ColumnLike<T, V> Lookup(
    const Column<T>& key, const Table<PerKey<K, V>>& table,
    const std::type_identity_t<Column<V>>& otherwise) {
  return internal::ColumnLike<T, V>(internal::MakeLookup(
      {internal::kTypeOf<V>.kind, internal::kTypeOf<T>.list},
      {key.internal_node(), table.internal_node(), otherwise.internal_node()},
      UnseenKey::kNull));
}

// Each id's share of its row, times its idf. `frequencies` says how many of
// `rows` rows hold each id, and `rows` is a statistic or a literal. A negative
// id, such as an OOV token's, gets no weight but counts in the row's length.
// Null items are skipped.
WeightedIds ApplyTfIdf(const Column<std::vector<int64_t>>& ids,
                       const Table<PerKey<int64_t, double>>& frequencies,
                       const Column<int64_t>& rows,
                       const TfIdfOptions& options = {});

// A list of d numbers times a d x k matrix, such as Pca()'s. It does not centre
// x. A list with a null item gives null, and one of another length is an error.
Column<std::vector<double>> Project(const Column<std::vector<double>>& x,
                                    const Table<Matrix>& matrix);

// The number of its rows, as a statistic.
template <typename Layout>
Column<int64_t> TableSize(const Table<Layout>& table) {
  return Column<int64_t>(internal::MakeTableSize(table.internal_node()));
}

// Fixed tables are ready before the first phase. Planning fails if one breaks
// the rules of its layout in tables.h.

// Each token has a count of 0.
template <internal::LookupKey K = std::string>
Table<Tokens<K>> FixedVocabulary(const std::vector<K>& tokens) {
  Array array("token", internal::kTypeOf<K>);
  for (const K& token : tokens) internal::AddItem(array, token);
  return Table<Tokens<K>>(internal::MakeFixedVocabulary(std::move(array)));
}

template <internal::LookupKey K = std::string, internal::Item V = double>
Table<PerKey<K, V>> FixedPerKey(const std::vector<std::pair<K, V>>& entries) {
  Array keys("key", internal::kTypeOf<K>);
  Array values("value", internal::kTypeOf<V>);
  for (const auto& [key, value] : entries) {
    internal::AddItem(keys, key);
    internal::AddItem(values, value);
  }
  return Table<PerKey<K, V>>(
      internal::MakeFixedPerKey(std::move(keys), std::move(values)));
}

Table<Boundaries> FixedBoundaries(const std::vector<double>& boundaries);
Table<Matrix> FixedMatrix(const std::vector<std::vector<double>>& rows);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_LOOKUPS_H_

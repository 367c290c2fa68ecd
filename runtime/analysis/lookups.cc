#include "penstock/runtime/analysis/lookups.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/table_index.h"

namespace penstock::analysis {
namespace internal {
namespace {

constexpr Type kNumbers = kTypeOf<std::vector<double>>;

NodePtr KeyedTable(std::string name, Array keys, Array values) {
  absl::flat_hash_set<std::string_view> texts;
  absl::flat_hash_set<int64_t> integers;
  for (size_t row = 0; row < keys.size(); ++row) {
    const bool added = keys.type().kind == Kind::kText
                           ? texts.insert(keys.Text(row)).second
                           : integers.insert(keys.integers()[row]).second;
    if (!added) {
      return MakeMistake(std::move(name), kTable, {},
                         absl::StrCat("the ", keys.name(), " ",
                                      QuoteKey(keys, row), " is listed twice"));
    }
  }
  Frame frame;
  frame.push_back(std::move(keys));
  frame.push_back(std::move(values));
  return MakeConstant(kTable, std::move(frame));
}

NodePtr BoundaryTable(const std::vector<double>& boundaries) {
  Frame frame = {Array("boundary", kTypeOf<double>)};
  for (size_t i = 0; i < boundaries.size(); ++i) {
    if (std::isnan(boundaries[i]))
      return MakeMistake("FixedBoundaries", kTable, {}, "a boundary is NaN");
    if (i > 0 && boundaries[i] < boundaries[i - 1]) {
      return MakeMistake("FixedBoundaries", kTable, {},
                         absl::StrCat("they must ascend, but ", boundaries[i],
                                      " follows ", boundaries[i - 1]));
    }
    frame[0].AddNumber(boundaries[i]);
  }
  return MakeConstant(kTable, std::move(frame));
}

NodePtr MatrixTable(const std::vector<std::vector<double>>& rows) {
  Frame frame = {Array("row", kNumbers)};
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows[0].size()) {
      return MakeMistake(
          "FixedMatrix", kTable, {},
          absl::StrCat("row ", frame[0].rows(), " has a length of ", row.size(),
                       ", but row 0 of ", rows[0].size()));
    }
    for (double value : row) frame[0].AddNumber(value);
    frame[0].EndList();
  }
  return MakeConstant(kTable, std::move(frame));
}

}  // namespace

NodePtr MakeApplyVocabulary(NodePtr tokens, NodePtr vocabulary,
                            const OovOptions& options) {
  const Type type = {Kind::kInteger, tokens->type->list};
  std::vector<NodePtr> inputs = {std::move(tokens), std::move(vocabulary)};
  if (options.oov_buckets < 0) {
    return MakeMistake("ApplyVocabulary", type, std::move(inputs),
                       absl::StrCat("oov_buckets is ", options.oov_buckets,
                                    ", but cannot be negative"));
  }
  if (options.oov_buckets > 0 &&
      options.default_id != OovOptions().default_id) {
    return MakeMistake("ApplyVocabulary", type, std::move(inputs),
                       "set default_id or oov_buckets, not both");
  }
  return MakeMapper(
      "ApplyVocabulary", type, std::move(inputs),
      Encode(options.default_id.has_value(), options.default_id.value_or(0),
             options.oov_buckets));
}

NodePtr MakeApplyBuckets(NodePtr x, NodePtr boundaries) {
  const Type type = {Kind::kInteger, x->type->list};
  return MakeMapper("ApplyBuckets", type,
                    {std::move(x), std::move(boundaries)});
}

NodePtr MakeElementwiseBuckets(NodePtr x, NodePtr boundaries) {
  return MakeMapper("ElementwiseBuckets", kTypeOf<std::vector<int64_t>>,
                    {std::move(x), std::move(boundaries)});
}

NodePtr MakeInterpolation(NodePtr x, NodePtr boundaries) {
  const Type type = {Kind::kNumber, x->type->list};
  return MakeMapper("ApplyBucketsWithInterpolation", type,
                    {std::move(x), std::move(boundaries)});
}

NodePtr MakeLookup(Type type, std::vector<NodePtr> operands, UnseenKey unseen) {
  return MakeMapper("Lookup", type, std::move(operands),
                    Encode(unseen == UnseenKey::kError));
}

NodePtr MakeTableSize(NodePtr table) {
  return MakeDerived(
      "TableSize", kTypeOf<int64_t>, {std::move(table)},
      [](std::span<const Frame* const> in) {
        Frame size = {Array("value", kTypeOf<int64_t>)};
        size[0].AddInteger(static_cast<int64_t>(in[0]->front().rows()));
        return size;
      });
}

NodePtr MakeFixedVocabulary(Array tokens) {
  Array counts("count", kTypeOf<double>);
  for (size_t row = 0; row < tokens.size(); ++row) counts.AddNumber(0);
  return KeyedTable("FixedVocabulary", std::move(tokens), std::move(counts));
}

NodePtr MakeFixedPerKey(Array keys, Array values) {
  return KeyedTable("FixedPerKey", std::move(keys), std::move(values));
}

}  // namespace internal

WeightedIds ApplyTfIdf(const Column<std::vector<int64_t>>& ids,
                       const Table<PerKey<int64_t, double>>& frequencies,
                       const Column<int64_t>& rows,
                       const TfIdfOptions& options) {
  const std::vector inputs = {ids.internal_node(), frequencies.internal_node(),
                              rows.internal_node()};
  return {
      Column<std::vector<int64_t>>(internal::MakeMapper(
          "TfIdfIds", internal::kTypeOf<std::vector<int64_t>>,
          {ids.internal_node()})),
      Column<std::vector<double>>(
          rows.internal_node()->varies
              ? internal::MakeMistake(
                    "TfIdfWeights", internal::kNumbers, inputs,
                    "the number of rows must be a statistic or a literal")
              : internal::MakeMapper("TfIdfWeights", internal::kNumbers, inputs,
                                     internal::Encode(options.smooth)))};
}

Column<std::vector<double>> Project(const Column<std::vector<double>>& x,
                                    const Table<Matrix>& matrix) {
  return Column<std::vector<double>>(
      internal::MakeMapper("Project", internal::kNumbers,
                           {x.internal_node(), matrix.internal_node()}));
}

Table<Boundaries> FixedBoundaries(const std::vector<double>& boundaries) {
  return Table<Boundaries>(internal::BoundaryTable(boundaries));
}

Table<Matrix> FixedMatrix(const std::vector<std::vector<double>>& rows) {
  return Table<Matrix>(internal::MatrixTable(rows));
}

}  // namespace penstock::analysis

#include "penstock/runtime/analysis/target_encoding.h"

#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/label_moments.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/target_encoding.h"
#include "penstock/runtime/analysis/mappers.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// With a seed of their own, folds do not line up with other hashes of the same
// id, such as that of a split into training and test rows.
constexpr uint64_t kFoldSeed = 0x666f6c6473;

// The names of the inputs that `node` needs, directly or through a statistic.
std::set<std::string> ColumnsBehind(const NodePtr& node) {
  std::set<std::string> names;
  for (const NodePtr& each : InOrder({&node, 1})) {
    if (each->role == Node::Role::kInput) names.insert(each->name);
  }
  return names;
}

}  // namespace

NodePtr MakeFolds(int64_t count, NodePtr text) {
  if (count >= 2 && count <= kMaxFolds)
    return MakeHashBucket(std::move(text), count, {.seed = kFoldSeed});
  return MakeMistake("Folds", kTypeOf<int64_t>, {},
                     absl::StrCat("the number of folds must be from 2 to ",
                                  kMaxFolds, ", but is ", count));
}

NodePtr MakeTargetEncoding(NodePtr key, NodePtr label, NodePtr fold,
                           const TargetEncodeOptions& options) {
  const auto mistake = [&](std::string message) {
    return MakeMistake(kTargetEncode, kTypeOf<double>, {key, label, fold},
                       std::move(message));
  };
  if (const double smooth = options.smooth.value_or(0);
      !std::isfinite(smooth) || smooth < 0) {
    return mistake(
        absl::StrCat("smooth must be finite and at least 0, but is ", smooth));
  }
  const std::set<std::string> of_label = ColumnsBehind(label);
  for (const std::string& name : ColumnsBehind(fold)) {
    if (!of_label.contains(name)) continue;
    return mistake(absl::StrCat("the fold and the label both read '", name,
                                "', so the fold would leak the label"));
  }
  auto [of_keys, of_others] =
      MakeEncodingTables(key, label, fold, options.smooth);
  return MakeMapper(kTargetEncode, kTypeOf<double>,
                    {std::move(key), std::move(of_keys), std::move(of_others),
                     std::move(fold)});
}

}  // namespace penstock::analysis::internal::analyzers

#include "penstock/runtime/analysis/features.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/scalers.h"
#include "penstock/runtime/analysis/mappers.h"

namespace penstock::analysis {
namespace internal {

NodePtr MakeScaler(std::string name, std::vector<NodePtr> operands, double low,
                   double high, const ScaleOptions& options) {
  const Scaling scaling = {low, high, options.constant, options.empty,
                           options.unseen};
  const Type type = {Kind::kNumber, operands[0]->type->list};
  if (const std::string_view fault = scaling.Fault(); !fault.empty()) {
    return MakeMistake(std::move(name), type, std::move(operands),
                       std::string(fault));
  }
  return MakeMapper(std::move(name), type, std::move(operands),
                    scaling.ToBytes());
}

}  // namespace internal

WeightedIds TfIdf(const Column<std::vector<int64_t>>& ids,
                  const TfIdfOptions& options) {
  return ApplyTfIdf(ids, DocumentFrequency(ids), RowCount(ids), options);
}

Column<std::vector<double>> OneHot(
    const Column<std::string>& token,
    const VocabularyIdOptions<std::string>& options) {
  return OneHot(VocabularyId(token, options));
}

Column<std::vector<double>> MultiHot(
    const Column<std::vector<std::string>>& tokens,
    const VocabularyIdOptions<std::string>& options) {
  return MultiHot(VocabularyId(tokens, options));
}

}  // namespace penstock::analysis

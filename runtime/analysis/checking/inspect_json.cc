// A fitted transform as JSON.

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/checking/statistics.h"
#include "penstock/runtime/analysis/checking/training.h"
#include "penstock/runtime/analysis/checking/wording.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/runtime/analysis/inspect.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

using Json = nlohmann::ordered_json;

Json ItemJson(const Array& array, size_t index) {
  if (array.IsNull(index)) return nullptr;
  const Kind kind = array.type().kind;
  if (kind == Kind::kNumber) return MeasureJson(array.numbers()[index], kind);
  if (kind == Kind::kText) return array.Text(index);
  if (kind == Kind::kBoolean) return array.integers()[index] != 0;
  if (kind == Kind::kTime) {
    std::string text;
    AppendIsoTime(array.integers()[index], text);
    return text;
  }
  return array.integers()[index];
}

Json RowJson(const Array& array, size_t row) {
  if (!array.type().list) return ItemJson(array, row);
  if (array.IsNullRow(row)) return nullptr;
  Json items = Json::array();
  for (size_t i = array.Begin(row); i < array.End(row); ++i)
    items.push_back(ItemJson(array, i));
  return items;
}

// Adds the member "value", or "table" with a list for each array.
void AddContent(const Frame& frame, bool is_table, Json& json) {
  if (!is_table) {
    json["value"] = RowJson(frame[0], 0);
    return;
  }
  Json& table = json["table"] = Json::object();
  for (const Array& array : frame) {
    Json& rows = table[array.name()] = Json::array();
    for (size_t row = 0; row < array.rows(); ++row)
      rows.push_back(RowJson(array, row));
  }
}

Json ProfileJson(const TrainedInput& input) {
  if (!input.profile) return nullptr;
  const InputProfile& profile = *input.profile;
  const Kind kind = profile.type.kind;
  Json json = {{"rows", profile.rows},
               {"null_rows", profile.null_rows},
               {"values", profile.values},
               {"sampled", profile.sampled}};
  if (profile.has_range()) {
    json["range"] = {MeasureJson(profile.low, kind),
                     MeasureJson(profile.high, kind)};
  }
  if (profile.categorical()) {
    for (const auto& text : input.token_texts)
      json["tokens"].push_back(text ? Json(*text) : Json());
  } else {
    if (!std::isnan(profile.median))
      json["median"] = MeasureJson(profile.median, kind);
    json["cuts"] = Json::array();
    for (const double cut : profile.cuts)
      json["cuts"].push_back(MeasureJson(cut, kind));
  }
  json["counts"] = profile.counts;
  return json;
}

Json OutputJson(const Field& field, const Node& node) {
  Json json = {{"name", field.name},
               {"type", ToString(field.type)},
               {"expression", Describe(node)}};
  if (field.shape.width) json["width"] = *field.shape.width;
  if (field.shape.min_id) json["min_id"] = *field.shape.min_id;
  if (field.shape.max_id) json["max_id"] = *field.shape.max_id;
  return json;
}

Json TransformJson(const FittedTransform& fitted,
                   const std::vector<TrainedInput>& inputs) {
  const Fitted& content = fitted.internal_fitted();
  Json json = {{"version", content.conventions.version}};
  for (const char* list : {"inputs", "outputs", "drops", "statistics", "kept"})
    json[list] = Json::array();
  for (const TrainedInput& input : inputs) {
    json["inputs"].push_back({{"name", input.field.name},
                              {"type", ToString(input.field.type)},
                              {"fit_only", input.fit_only},
                              {"profile", ProfileJson(input)}});
  }
  for (size_t i = 0; i < fitted.outputs().size(); ++i) {
    json["outputs"].push_back(
        OutputJson(fitted.outputs()[i], *content.columns[i].node));
  }
  for (const NodePtr& condition : content.rows.drops)
    json["drops"].push_back(Describe(*condition));
  json["parts"] = fitted.parts();
  for (const HeldValue& value : HeldValues(fitted)) {
    json["statistics"].push_back({{"role", value.role},
                                  {"of", value.of},
                                  {"mapper", value.mapper},
                                  {"outputs", value.outputs}});
    AddContent(*value.frame, value.is_table, json["statistics"].back());
  }
  for (const auto& [name, node] : content.kept) {
    json["kept"].push_back({{"name", name}});
    AddContent(*node->constant, !node->type, json["kept"].back());
  }
  json["warnings"] = content.warnings;
  return json;
}

}  // namespace
}  // namespace internal

absl::StatusOr<std::string> InspectAsJson(const FittedTransform& fitted) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto inputs, internal::TrainedInputs(fitted));
  return internal::JsonText(internal::TransformJson(fitted, inputs));
}

}  // namespace penstock::analysis

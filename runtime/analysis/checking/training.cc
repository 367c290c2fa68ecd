#include "penstock/runtime/analysis/checking/training.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Returns the keys of each table of text whose lookup depends on `input`.
std::vector<const Array*> KeysFor(const Field& input,
                                  const std::vector<NodePtr>& nodes) {
  absl::flat_hash_set<std::string_view> dependent;
  std::vector<const Array*> keys;
  for (const NodePtr& node : nodes) {
    const bool is_input = node->role == Node::Role::kInput &&
                          node->name == input.name && node->type == input.type;
    const auto is_dependent_text = [&](const NodePtr& operand) {
      return dependent.contains(operand->digest) &&
             operand->type->kind == Kind::kText;
    };
    if (!is_input && std::ranges::none_of(node->inputs, is_dependent_text))
      continue;
    dependent.insert(node->digest);
    for (const NodePtr& operand : node->inputs) {
      if (operand->type || operand->constant->empty()) continue;
      const Array& first = operand->constant->front();
      if (first.type() == Type{Kind::kText}) keys.push_back(&first);
    }
  }
  return keys;
}

void AddVocabulary(const std::vector<NodePtr>& nodes, TrainedInput& input) {
  absl::flat_hash_map<uint32_t, size_t> places;
  for (const uint32_t hash : input.profile->tokens)
    places.emplace(hash, places.size());
  input.token_texts.resize(input.profile->tokens.size());
  for (const Array* keys : KeysFor(input.field, nodes)) {
    for (size_t row = 0; row < keys->size(); ++row) {
      const std::string_view text = keys->Text(row);
      input.vocabulary.insert(text);
      const auto place = places.find(TokenHash(text));
      // Of texts with one hash, a vocabulary has the common one first.
      if (place != places.end() && !input.token_texts[place->second])
        input.token_texts[place->second] = text;
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<TrainedInput>> TrainedInputs(
    const FittedTransform& fitted) {
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<InputProfile> profiles,
                            DecodeProfiles(fitted.internal_fitted().profile));
  std::vector<NodePtr> roots;
  for (const Named& column : fitted.internal_fitted().columns)
    roots.push_back(column.node);
  const std::vector<NodePtr> nodes = InOrder(roots);

  const auto conventions =
      std::make_shared<const Conventions>(fitted.internal_fitted().conventions);
  std::vector<TrainedInput> inputs;
  for (const Field& field : fitted.inputs()) inputs.push_back({field});
  for (InputProfile& profile : profiles) {
    if (profile.type.kind == Kind::kTime && !TimeReading::Load(profile.options))
      return absl::DataLossError("the transform's profile is malformed");
    const Field field = {.name = profile.name,
                         .type = profile.type,
                         .internal_conventions = conventions,
                         .internal_options = profile.options};
    const auto found =
        std::ranges::find_if(inputs, [&](const TrainedInput& other) {
          return other.field == field &&
                 other.field.internal_options == profile.options;
        });
    TrainedInput& input =
        found != inputs.end()
            ? *found
            : inputs.emplace_back(TrainedInput{
                  .field = field, .fit_only = !fitted.outputs().empty()});
    input.profile = std::move(profile);
    if (input.profile->categorical()) AddVocabulary(nodes, input);
  }
  return inputs;
}

std::string_view WhyNoProfile(const FittedTransform& fitted) {
  return fitted.internal_fitted().conventions.version == 1
             ? "an earlier release of Penstock fitted it; fit it again to get "
               "one"
             : "a fit keeps one only if its function has an analyzer and "
               "FitOptions::profile is on";
}

}  // namespace penstock::analysis::internal

#include "penstock/tools/cli/inputs/pipeline_inputs.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/input_types.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/runtime/runner/workflow/arguments.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/declared_type.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

namespace local = runner::internal;

std::vector<std::string> NamesOf(const PipelineInputs& inputs) {
  std::vector<std::string> names;
  for (const auto& [name, input] : inputs) names.push_back(name);
  return names;
}

std::vector<nlohmann::json> EnumeratorsOf(const Type& type) {
  if (type.kind != Type::Kind::kString || type.declared == nullptr) return {};
  return {type.declared->enumerators.begin(), type.declared->enumerators.end()};
}

absl::StatusOr<nlohmann::json> ReadUntyped(const std::string& text) {
  static const LazyRE2 kInteger = {R"([-+]?(0|[1-9]\d*))"};
  static const LazyRE2 kNumber = {
      R"([-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?)"};
  if (text == "null") return nlohmann::json();
  for (const char* word : {"true", "True", "TRUE", "false", "False", "FALSE"}) {
    if (text == word) return local::ParseParameter(text, local::Type::kBoolean);
  }
  return local::ParseParameter(
      text, RE2::FullMatch(text, *kInteger)  ? local::Type::kInteger
            : RE2::FullMatch(text, *kNumber) ? local::Type::kDouble
                                             : local::Type::kString);
}

}  // namespace

absl::StatusOr<PipelineInputs> InputsOf(const ir::Document& document) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto typed, ir::TypedInputs(document));
  const auto& definitions = document.spec.root().input_definitions();
  PipelineInputs inputs;
  for (const auto& [name, spec] : definitions.parameters()) {
    PipelineInput& input = inputs[name];
    input.type = typed.at(name).type;
    input.description = typed.at(name).description;
    input.default_value = ir::ToJson(spec.default_value());
    input.is_required = !spec.is_optional() && input.default_value.is_null();
    for (const auto& literal : spec.literals()) {
      input.choices.push_back(ir::ToJson(literal));
    }
    if (input.choices.empty()) input.choices = EnumeratorsOf(input.type);
  }
  for (const auto& [name, spec] : definitions.artifacts()) {
    const std::string& title = spec.artifact_type().schema_title();
    PipelineInput& input = inputs[name];
    input.type = {.kind = spec.is_artifact_list() ? Type::Kind::kArtifactList
                                                  : Type::Kind::kArtifact,
                  .name = title.empty() ? "system.Artifact" : title};
    input.description = spec.description();
    input.is_required = !spec.is_optional();
  }
  return inputs;
}

PipelineInput DescribeField(const Port& field) {
  PipelineInput input;
  input.type = field.type;
  input.description = field.description;
  input.is_required = !field.optional;
  if (field.default_value) {
    input.default_value =
        nlohmann::json::parse(field.default_value->ToString());
  }
  input.choices = EnumeratorsOf(field.type);
  return input;
}

const PipelineInputs::value_type* FindInput(const PipelineInputs& inputs,
                                            const std::string& typed) {
  const std::vector<std::string> names = NamesOf(inputs);
  const std::string* name = local::MatchInput(typed, names);
  return name == nullptr ? nullptr : &*inputs.find(*name);
}

std::string NoSuchInput(const PipelineInputs& inputs,
                        const std::string& typed) {
  const std::string hint = DidYouMean(typed, NamesOf(inputs));
  return absl::StrCat("the pipeline has no input ", Quoted(typed),
                      hint.empty() ? "" : "; ", hint);
}

absl::StatusOr<nlohmann::json> ReadAs(const Type& type,
                                      const std::string& text) {
  switch (type.kind) {
    case Type::Kind::kJson:
      return ReadUntyped(text);
    case Type::Kind::kInteger: {
      // JSON may write a whole number as 1e3 or 2.0.
      absl::StatusOr<nlohmann::json> value = local::ParseJson(text);
      if (value.ok() && value->is_number_float()) {
        return local::Conform(*std::move(value), local::Type::kInteger);
      }
      return local::ParseParameter(text, local::Type::kInteger);
    }
    case Type::Kind::kDouble:
      return local::ParseParameter(text, local::Type::kDouble);
    case Type::Kind::kBoolean:
      return local::ParseParameter(text, local::Type::kBoolean);
    case Type::Kind::kList:
      return local::ParseParameter(text, local::Type::kList);
    case Type::Kind::kDict:
      return local::ParseParameter(text, local::Type::kStruct);
    default:
      PENSTOCK_RETURN_IF_ERROR(local::CheckLiterals(text, EnumeratorsOf(type)));
      return local::ParseParameter(text, local::Type::kString);
  }
}

}  // namespace penstock::cli

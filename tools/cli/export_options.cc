#include "penstock/tools/cli/export_options.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/util/message_differencer.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/verify/verifier.h"
#include "penstock/sdk/base/exact_integers.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

using ::penstock::internal::kMaxExactInteger;

using google::protobuf::Value;
using ml_pipelines::ParameterType;

std::optional<Value> ParseAs(ParameterType::ParameterTypeEnum type,
                             const std::string& text) {
  Value value;
  if (type == ParameterType::STRING) {
    value.set_string_value(text);
    return value;
  }
  // The IR keeps an integer as a double.
  const bool fits =
      google::protobuf::json::JsonStringToMessage(text, &value).ok() &&
      (type == ParameterType::NUMBER_INTEGER
           ? RE2::FullMatch(text, R"(-?\d+)") &&
                 std::abs(value.number_value()) < kMaxExactInteger
       : type == ParameterType::NUMBER_DOUBLE ? value.has_number_value()
       : type == ParameterType::BOOLEAN       ? value.has_bool_value()
       : type == ParameterType::LIST          ? value.has_list_value()
                                              : value.has_struct_value());
  return fits ? std::optional(value) : std::nullopt;
}

void SetDefault(const std::string& assignment,
                ml_pipelines::ComponentSpec& root, Diagnostics& diagnostics) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(assignment, absl::MaxSplits('=', 1));
  const auto& [name, text] = parts;
  const std::string flag = "--default " + Quoted(assignment);
  if (name.size() == assignment.size()) {
    diagnostics.Error({}, flag + " is not NAME=VALUE");
    return;
  }
  auto& inputs = *root.mutable_input_definitions()->mutable_parameters();
  const auto input = inputs.find(name);
  if (input == inputs.end()) {
    std::vector<std::string> names;
    for (const auto& [known, spec] : inputs) names.push_back(known);
    std::ranges::sort(names);
    diagnostics.Error({}, flag + " names no parameter")
        .AddNote(DidYouMean(name, names));
    return;
  }
  auto& spec = input->second;
  const std::optional<Value> value = ParseAs(ir::TypeOf(spec), text);
  const auto is_value = [&](const Value& choice) {
    return google::protobuf::util::MessageDifferencer::Equals(choice, *value);
  };
  if (!value) {
    diagnostics.Error(
        {},
        absl::StrCat(flag, " is not of the type ",
                     ParameterType::ParameterTypeEnum_Name(ir::TypeOf(spec))));
  } else if (!spec.literals().empty() &&
             std::ranges::none_of(spec.literals(), is_value)) {
    diagnostics.Error({}, flag + " is not among the input's choices");
  } else {
    *spec.mutable_default_value() = *value;
    spec.set_is_optional(true);
  }
}

}  // namespace

std::optional<CompiledPipeline> Override(const CompiledPipeline& pipeline,
                                         const Overrides& overrides,
                                         Diagnostics& diagnostics) {
  if (overrides.name.empty() && overrides.display_name.empty() &&
      overrides.defaults.empty()) {
    return pipeline;
  }
  auto document = std::make_shared<ir::Document>(pipeline.document());
  auto& info = *document->spec.mutable_pipeline_info();
  if (!overrides.name.empty()) info.set_name(overrides.name);
  if (!overrides.display_name.empty()) {
    info.set_display_name(overrides.display_name);
  }
  for (const std::string& assignment : overrides.defaults) {
    SetDefault(assignment, *document->spec.mutable_root(), diagnostics);
  }
  ir::Verify(*document, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  return CompiledPipeline(
      document, std::make_shared<ir::HostAccess>(pipeline.host_access()));
}

CompiledPipeline BindImage(const CompiledPipeline& pipeline,
                           const std::string& image, Diagnostics& diagnostics) {
  auto document = std::make_shared<ir::Document>(pipeline.document());
  bool bound = false;
  for (auto& [label, executor] : *document->deployment.mutable_executors()) {
    if (executor.container().image() != ir::kUnboundImage) continue;
    executor.mutable_container()->set_image(image);
    bound = true;
  }
  if (!bound) {
    diagnostics.Warning(
        {},
        "--image has no effect: no C++ component of this IR lacks an image");
  }
  return {document, std::make_shared<ir::HostAccess>(pipeline.host_access())};
}

}  // namespace penstock::cli

#include "penstock/tools/cli/export_options.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/util/message_differencer.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/verifier.h"
#include "re2/re2.h"

namespace penstock::cli {
namespace {

using google::protobuf::Value;
using ml_pipelines::ParameterType;

std::optional<Value> ParseAs(ParameterType::ParameterTypeEnum type,
                             const std::string& text) {
  Value value;
  if (type == ParameterType::STRING) {
    value.set_string_value(text);
    return value;
  }
  // Fifteen digits always fit a double exactly.
  const bool fits =
      google::protobuf::json::JsonStringToMessage(text, &value).ok() &&
      (type == ParameterType::NUMBER_INTEGER
           ? RE2::FullMatch(text, R"(-?\d{1,15})")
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

std::string Indented(std::string_view yaml) {
  std::string text;
  for (const std::string_view line : absl::StrSplit(yaml, '\n')) {
    absl::StrAppend(&text, line.empty() ? "" : "    ", line, "\n");
  }
  text.pop_back();
  return text;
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

absl::StatusOr<std::string> ToManifests(const CompiledPipeline& pipeline,
                                        const std::string& version) {
  if (!RE2::FullMatch(version, "[a-z0-9]([a-z0-9.-]{0,125}[a-z0-9])?")) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(version),
        " is no name for a Kubernetes object, such as 'sweep-v2'"));
  }
  const auto& info = pipeline.document().spec.pipeline_info();
  const std::string yaml = pipeline.ToYaml();
  constexpr std::string_view kSeparator = "\n---\n";
  const size_t split = yaml.find(kSeparator);
  // A JSON string is also a YAML string.
  std::string text = absl::Substitute(
      R"(apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: "$0"
spec:
  displayName: $1
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: "$2"
spec:
  displayName: "$2"
  pipelineName: "$0"
  pipelineSpec:
$3)",
      info.name(),
      Json(info.display_name().empty() ? info.name() : info.display_name())
          .ToString(),
      version, Indented(yaml.substr(0, split)));
  if (split != std::string::npos) {
    absl::StrAppend(&text, "\n  platformSpec:\n",
                    Indented(yaml.substr(split + kSeparator.size())));
  }
  return text;
}

}  // namespace penstock::cli

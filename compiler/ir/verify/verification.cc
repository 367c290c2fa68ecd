#include "penstock/compiler/ir/verify/verification.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "google/protobuf/util/message_differencer.h"

namespace penstock::ir::internal {
namespace {

using google::protobuf::Value;
using ml_pipelines::ParameterType;

// A cluster tells types apart only by their JSON kind.
Type JsonKind(Type type) {
  if (type == ParameterType::NUMBER_INTEGER)
    return ParameterType::NUMBER_DOUBLE;
  if (type == ParameterType::TASK_FINAL_STATUS ||
      type == ParameterType::TASK_CONFIG) {
    return ParameterType::STRUCT;
  }
  return type;
}

}  // namespace

bool Port::IsDeclaredBy(const ml_pipelines::ComponentSpec& component) const {
  switch (kind) {
    case Kind::kInputParameter:
      return component.input_definitions().parameters().contains(name);
    case Kind::kInputArtifact:
      return component.input_definitions().artifacts().contains(name);
    case Kind::kOutputParameter:
      return component.output_definitions().parameters().contains(name);
    case Kind::kOutputArtifact:
      break;
  }
  return component.output_definitions().artifacts().contains(name);
}

bool Port::IsPassedBy(const Task& task) const {
  if (kind == Kind::kInputParameter) {
    return task.inputs().parameters().contains(name) ||
           (task.has_parameter_iterator() &&
            task.parameter_iterator().item_input() == name);
  }
  return kind == Kind::kInputArtifact &&
         (task.inputs().artifacts().contains(name) ||
          (task.has_artifact_iterator() &&
           task.artifact_iterator().item_input() == name));
}

Component* Verification::FindComponent(std::string_view name) {
  const auto found = component_index.find(name);
  return found == component_index.end() ? nullptr : &components[found->second];
}

bool Accepts(Type wanted, Type given) {
  return wanted == kAnyType || given == kAnyType ||
         wanted == ParameterType::STRING || JsonKind(wanted) == JsonKind(given);
}

Type TypeOfValue(const Value& value) {
  if (value.has_string_value()) return ParameterType::STRING;
  if (value.has_number_value()) return ParameterType::NUMBER_DOUBLE;
  if (value.has_bool_value()) return ParameterType::BOOLEAN;
  if (value.has_list_value()) return ParameterType::LIST;
  return value.has_struct_value() ? ParameterType::STRUCT : kAnyType;
}

std::string TypeName(Type type) {
  return std::string(ParameterType::ParameterTypeEnum_Name(type));
}

bool Allows(const ParameterSpec& input, const Value& value) {
  return input.literals().empty() || TypeOfValue(value) == kAnyType ||
         std::ranges::any_of(input.literals(), [&](const Value& literal) {
           return google::protobuf::util::MessageDifferencer::Equals(value,
                                                                     literal);
         });
}

void AddReferences(const Placeholder& placeholder, const Path& path,
                   References& references) {
  const auto add = [&](Port::Kind kind) {
    references.try_emplace({kind, placeholder.name}, path);
  };
  using enum Placeholder::Kind;
  switch (placeholder.kind) {
    case kInputParameter:
      return add(Port::Kind::kInputParameter);
    case kInputArtifacts:
    case kInputUri:
    case kInputPath:
    case kInputMetadata:
      return add(Port::Kind::kInputArtifact);
    case kOutputParameterFile:
      return add(Port::Kind::kOutputParameter);
    case kOutputArtifacts:
    case kOutputUri:
    case kOutputPath:
    case kOutputMetadata:
      return add(Port::Kind::kOutputArtifact);
    default:
      for (const auto& item : placeholder.items)
        AddReferences(item, path, references);
      for (const auto& item : placeholder.else_items)
        AddReferences(item, path, references);
  }
}

void AddReferences(const Value& value, const Path& path,
                   References& references) {
  if (absl::StrContains(value.string_value(), "{{$")) {
    for (const Placeholder& part : ParseText(value.string_value())) {
      AddReferences(part, path, references);
    }
  }
  for (const Value& item : value.list_value().values())
    AddReferences(item, path, references);
  for (const auto& [key, field] : value.struct_value().fields()) {
    AddReferences(field, path, references);
  }
}

Diagnostic& ReportUnknownPort(const Port& port, const Component& component,
                              const Path& path, Reporter& report) {
  const auto unknown = [&](std::string_view what, const auto& ports,
                           const auto& other_kind) -> Diagnostic& {
    return report
        .Error(path,
               component.is_root ? "the pipeline"
                                 : "component " + Quoted(component.name),
               " has no ", what, " ", Quoted(port.name))
        .AddNote(other_kind.contains(port.name)
                     ? Quoted(port.name) + (what.ends_with("artifact")
                                                ? " is a parameter"
                                                : " is an artifact")
                     : report.Suggest(port.name, ports));
  };
  const auto& in = component.spec->input_definitions();
  const auto& out = component.spec->output_definitions();
  switch (port.kind) {
    case Port::Kind::kInputParameter:
      return unknown("input parameter", in.parameters(), in.artifacts());
    case Port::Kind::kInputArtifact:
      return unknown("input artifact", in.artifacts(), in.parameters());
    case Port::Kind::kOutputParameter:
      return unknown("output parameter", out.parameters(), out.artifacts());
    case Port::Kind::kOutputArtifact:
      break;
  }
  return unknown("output artifact", out.artifacts(), out.parameters());
}

}  // namespace penstock::ir::internal

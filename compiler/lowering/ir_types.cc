#include "penstock/compiler/lowering/ir_types.h"

#include <string>

namespace penstock::internal {
namespace {

using ml_pipelines::ParameterType;

ParameterType::ParameterTypeEnum ParameterTypeOf(const Type& type) {
  switch (type.kind) {
    case Type::Kind::kInteger:
      return ParameterType::NUMBER_INTEGER;
    case Type::Kind::kDouble:
      return ParameterType::NUMBER_DOUBLE;
    case Type::Kind::kBoolean:
      return ParameterType::BOOLEAN;
    case Type::Kind::kList:
      return ParameterType::LIST;
    case Type::Kind::kDict:
      return ParameterType::STRUCT;
    case Type::Kind::kFinalStatus:
      return ParameterType::TASK_FINAL_STATUS;
    case Type::Kind::kTaskConfig:
      return ParameterType::TASK_CONFIG;
    default:
      return ParameterType::STRING;  // It takes a value of any type.
  }
}

}  // namespace

void WriteValue(const Json& constant, google::protobuf::Value& value) {
  switch (constant.kind()) {
    case Json::Kind::kNull:
      value.set_null_value(google::protobuf::NULL_VALUE);
      break;
    case Json::Kind::kBoolean:
      value.set_bool_value(constant.boolean());
      break;
    case Json::Kind::kInteger:
    case Json::Kind::kDouble:
      value.set_number_value(constant.number());
      break;
    case Json::Kind::kString:
      value.set_string_value(constant.string());
      break;
    case Json::Kind::kList: {
      google::protobuf::ListValue& list = *value.mutable_list_value();
      for (const Json& item : constant.list()) {
        WriteValue(item, *list.add_values());
      }
      break;
    }
    case Json::Kind::kDict: {
      auto& fields = *value.mutable_struct_value()->mutable_fields();
      for (const auto& [key, field] : constant.dict()) {
        WriteValue(field, fields[key]);
      }
      break;
    }
  }
}

void WriteSchema(const Type& type, ml_pipelines::ArtifactTypeSchema& schema) {
  schema.set_schema_title(type.name);
  schema.set_schema_version(type.version.empty() ? "0.0.1" : type.version);
}

void DeclareInput(const std::string& key, const Type& type, const Port& port,
                  ml_pipelines::ComponentSpec& component) {
  ml_pipelines::ComponentInputsSpec& inputs =
      *component.mutable_input_definitions();
  if (type.is_artifact()) {
    auto& artifact = (*inputs.mutable_artifacts())[key];
    WriteSchema(type, *artifact.mutable_artifact_type());
    artifact.set_is_artifact_list(type.kind == Type::Kind::kArtifactList);
    artifact.set_is_optional(port.optional);
    artifact.set_description(port.description);
    return;
  }
  auto& parameter = (*inputs.mutable_parameters())[key];
  parameter.set_parameter_type(ParameterTypeOf(type));
  parameter.set_is_optional(port.optional);
  parameter.set_description(port.description);
  if (port.default_value) {
    WriteValue(*port.default_value, *parameter.mutable_default_value());
  }
  for (const Json& choice : port.choices) {
    WriteValue(choice, *parameter.add_literals());
  }
}

void DeclareOutput(const std::string& key, const Type& type,
                   const std::string& description,
                   ml_pipelines::ComponentSpec& component) {
  ml_pipelines::ComponentOutputsSpec& outputs =
      *component.mutable_output_definitions();
  if (type.is_artifact()) {
    auto& artifact = (*outputs.mutable_artifacts())[key];
    WriteSchema(type, *artifact.mutable_artifact_type());
    artifact.set_is_artifact_list(type.kind == Type::Kind::kArtifactList);
    artifact.set_description(description);
  } else {
    auto& parameter = (*outputs.mutable_parameters())[key];
    parameter.set_parameter_type(ParameterTypeOf(type));
    parameter.set_description(description);
  }
}

}  // namespace penstock::internal

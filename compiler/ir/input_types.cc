#include "penstock/compiler/ir/input_types.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/json_depth.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::ir {
namespace {

using Kind = Type::Kind;
// It keeps the order of a struct's fields.
using Schema = nlohmann::ordered_json;
using ::penstock::internal::Invalid;

constexpr std::string_view kTypeLine = "Penstock type: ";
constexpr std::string_view kDefinitionPath = "#/$defs/";
// This limits both the text, and how deep one struct lies inside another.
constexpr int kMaxSchemaDepth = 256;

struct KindName {
  Kind kind;
  const char* in_schema;
  ml_pipelines::ParameterType::ParameterTypeEnum in_ir;
};
constexpr KindName kKindNames[] = {
    {Kind::kString, "string", ml_pipelines::ParameterType::STRING},
    {Kind::kInteger, "integer", ml_pipelines::ParameterType::NUMBER_INTEGER},
    {Kind::kDouble, "number", ml_pipelines::ParameterType::NUMBER_DOUBLE},
    {Kind::kBoolean, "boolean", ml_pipelines::ParameterType::BOOLEAN},
    {Kind::kList, "array", ml_pipelines::ParameterType::LIST},
    {Kind::kDict, "object", ml_pipelines::ParameterType::STRUCT},
};

// `Value` is either of nlohmann's types.
template <typename Value>
Json ToConstant(const Value& value) {
  if (value.is_boolean()) return value.template get<bool>();
  if (value.is_string()) return value.template get<std::string>();
  if (value.is_number()) {
    const bool is_too_large =
        value.is_number_unsigned() &&
        !std::in_range<int64_t>(value.template get<uint64_t>());
    if (value.is_number_float() || is_too_large) {
      return value.template get<double>();
    }
    return value.template get<int64_t>();
  }
  if (value.is_array()) {
    List items;
    for (const Value& item : value) items.push_back(ToConstant(item));
    return items;
  }
  if (!value.is_object()) return nullptr;
  Dict fields;
  for (auto field = value.begin(); field != value.end(); ++field) {
    fields[field.key()] = ToConstant(*field);
  }
  return fields;
}

template <typename Value>
Value FromConstant(const Json& constant) {
  switch (constant.kind()) {
    case Json::Kind::kNull:
      return nullptr;
    case Json::Kind::kBoolean:
      return constant.boolean();
    case Json::Kind::kInteger:
      return constant.integer();
    case Json::Kind::kDouble:
      return constant.number();
    case Json::Kind::kString:
      return constant.string();
    case Json::Kind::kList: {
      Value items = Value::array();
      for (const Json& item : constant.list()) {
        items.push_back(FromConstant<Value>(item));
      }
      return items;
    }
    case Json::Kind::kDict:
      break;
  }
  Value fields = Value::object();
  for (const auto& [key, field] : constant.dict()) {
    fields[key] = FromConstant<Value>(field);
  }
  return fields;
}

// Adds each struct and enum to `definitions` once, after those that it holds.
Schema WriteType(const Type& type, Schema& definitions) {
  Schema schema = Schema::object();
  if (type.declared == nullptr || type.kind == Kind::kList) {
    for (const KindName& name : kKindNames) {
      if (name.kind == type.kind) schema["type"] = name.in_schema;
    }
    if (type.kind == Kind::kList && type.item != Kind::kJson) {
      schema["items"] =
          WriteType(penstock::internal::ItemType(type), definitions);
    }
    return schema;
  }
  const DeclaredType& declared = *type.declared;
  schema["$ref"] = absl::StrCat(kDefinitionPath, declared.name);
  if (definitions.contains(declared.name)) return schema;

  Schema definition;
  if (declared.is_enum()) {
    definition["enum"] = declared.enumerators;
  } else {
    definition["type"] = "object";
    definition["properties"] = Schema::object();
    definition["required"] = Schema::array();
    definition["additionalProperties"] = false;
  }
  for (const Port& field : declared.fields) {
    Schema property = WriteType(field.type, definitions);
    if (!field.description.empty()) property["description"] = field.description;
    if (field.default_value) {
      property["default"] = FromConstant<Schema>(*field.default_value);
    }
    definition["properties"][field.name] = std::move(property);
    if (!field.optional) definition["required"].push_back(field.name);
  }
  definitions[declared.name] = std::move(definition);
  return schema;
}

// Reads what WriteType() writes. A part that is missing or of the wrong kind
// throws the JSON library's exception.
class SchemaReader {
 public:
  absl::StatusOr<Type> Read(const Schema& root) {
    const Schema& definitions = root.at("$defs");
    for (auto at = definitions.begin(); at != definitions.end(); ++at) {
      PENSTOCK_RETURN_IF_ERROR(Define(at.key(), *at));
    }
    return TypeIn(root);
  }

 private:
  struct Definition {
    Type type;
    int depth = 0;
  };

  absl::Status Define(const std::string& name, const Schema& schema) {
    const auto declared = std::make_shared<DeclaredType>();
    declared->name = name;
    int depth = 1;
    if (schema.contains("enum")) {
      schema.at("enum").get_to(declared->enumerators);
    } else {
      const Schema& properties = schema.at("properties");
      const Schema& required = schema.at("required");
      for (auto at = properties.begin(); at != properties.end(); ++at) {
        Port& field = declared->fields.emplace_back();
        field.name = field.key = at.key();
        field.description = at->value("description", "");
        PENSTOCK_ASSIGN_OR_RETURN(field.type, TypeIn(*at));
        field.optional =
            std::count(required.begin(), required.end(), at.key()) == 0;
        if (at->contains("default")) {
          field.default_value = ToConstant(at->at("default"));
        }
        if (field.type.declared == nullptr) continue;
        depth = std::max(depth, known_.at(field.type.declared->name).depth + 1);
      }
    }
    if (depth > kMaxSchemaDepth) return Invalid("it nests too deep");
    known_[name] = {{.kind = declared->kind(), .declared = declared}, depth};
    return absl::OkStatus();
  }

  // A reference can only lead to an earlier definition, so none is circular.
  absl::StatusOr<Type> TypeIn(const Schema& schema) const {
    if (schema.contains("$ref")) {
      const auto path = schema.at("$ref").get<std::string>();
      const auto found =
          known_.find(std::string(absl::StripPrefix(path, kDefinitionPath)));
      if (found == known_.end()) return Invalid(Quoted(path), " is unknown");
      return found->second.type;
    }
    if (schema.contains("items")) {
      PENSTOCK_ASSIGN_OR_RETURN(const Type item, TypeIn(schema.at("items")));
      return penstock::internal::ListType(item);
    }
    if (!schema.contains("type")) return Type();
    const auto wanted = schema.at("type").get<std::string>();
    for (const KindName& name : kKindNames) {
      if (wanted == name.in_schema) return Type{.kind = name.kind};
    }
    return Invalid(Quoted(wanted), " is unknown");
  }

  std::map<std::string, Definition> known_;
};

// Returns where the line of the type starts, or the size if there is none.
size_t TypeLineStart(std::string_view description) {
  const size_t start = description.rfind('\n') + 1;
  return description.substr(start).starts_with(absl::StrCat(kTypeLine, "{"))
             ? start
             : description.size();
}

absl::StatusOr<Type> ReadTypeLine(std::string_view line, Kind kind) {
  line.remove_prefix(kTypeLine.size());
  if (penstock::internal::NestsPast(line, kMaxSchemaDepth)) {
    return Invalid("it nests too deep");
  }
  try {
    PENSTOCK_ASSIGN_OR_RETURN(Type type,
                              SchemaReader().Read(Schema::parse(line)));
    if (type.kind != kind) return Invalid("it differs from 'parameterType'");
    return type;
  } catch (const Schema::exception& error) {
    return Invalid(error.what());
  }
}

}  // namespace

absl::StatusOr<std::map<std::string, TypedInput>> TypedInputs(
    const Document& document) {
  std::map<std::string, TypedInput> inputs;
  for (const auto& [name, spec] :
       document.spec.root().input_definitions().parameters()) {
    const std::string_view description = spec.description();
    TypedInput& input = inputs[name];
    input.description = WithoutTypeLine(description);
    for (const KindName& known : kKindNames) {
      if (known.in_ir == TypeOf(spec)) input.type.kind = known.kind;
    }
    const std::string_view line =
        description.substr(TypeLineStart(description));
    if (line.empty()) continue;
    absl::StatusOr<Type> type = ReadTypeLine(line, input.type.kind);
    if (!type.ok()) {
      return Invalid("the type in the description of input ", Quoted(name),
                     " is damaged: ", type.status().message(),
                     "; compile the pipeline again, or remove that line");
    }
    input.type = *std::move(type);
  }
  return inputs;
}

std::string WithTypeLine(std::string_view description, const Type& type) {
  if (type.declared == nullptr) return std::string(description);
  Schema definitions = Schema::object();
  Schema schema = WriteType(type, definitions);
  schema["$defs"] = std::move(definitions);
  const std::string text = schema.dump(-1, ' ', /*ensure_ascii=*/true,
                                       Schema::error_handler_t::replace);
  // A cluster would rewrite these, which JSON has only inside its strings.
  return absl::StrCat(description, description.empty() ? "" : "\n", kTypeLine,
                      absl::StrReplaceAll(text, {{"{{", R"(\u007b\u007b)"},
                                                 {"$$", R"(\u0024\u0024)"},
                                                 {"$(", R"(\u0024()"}}));
}

std::string WithoutTypeLine(std::string_view description) {
  const size_t start = TypeLineStart(description);
  if (start == description.size()) return std::string(description);
  return std::string(absl::StripSuffix(description.substr(0, start), "\n"));
}

absl::StatusOr<nlohmann::json> ConformInput(const std::string& name,
                                            const Type& type,
                                            const nlohmann::json& value) {
  std::string fault;
  const std::optional<Json> whole =
      Conform(type, ToConstant(value), name, fault);
  if (!whole) return Invalid(fault);
  return FromConstant<nlohmann::json>(*whole);
}

}  // namespace penstock::ir

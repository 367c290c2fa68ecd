#include "penstock/codegen/internal/data_members.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/identifiers.h"
#include "penstock/codegen/internal/spec_types.h"
#include "penstock/compiler/spec/checkpoint_port.h"

namespace penstock::codegen::internal {
namespace {

using Kind = Type::Kind;

bool IsScalar(Kind kind) {
  return kind == Kind::kString || kind == Kind::kInteger ||
         kind == Kind::kDouble || kind == Kind::kBoolean;
}

bool IsJson(const Type& type) {
  return type.is_parameter() && !type.declared &&
         !IsScalar(type.kind == Kind::kList ? type.item : type.kind);
}

std::string Constant(const Type& type, const Json& value);

// Returns the braces that initialize a list or a struct.
std::string BracedConstant(const Type& type, const Json& value) {
  std::vector<std::string> parts;
  if (type.kind == Kind::kList) {
    for (const Json& item : value.list()) {
      parts.push_back(Constant(penstock::internal::ItemType(type), item));
    }
  } else {
    for (const Port& field : type.declared->fields) {
      const auto given = value.dict().find(field.name);
      if (given == value.dict().end()) continue;
      // Bare braces would leave a std::optional of an empty list empty.
      const bool needs_type = !field.default_value && field.optional &&
                              field.type.kind == Kind::kList &&
                              !IsJson(field.type);
      parts.push_back(absl::StrCat(".", MemberName(field.name), " = ",
                                   needs_type ? DataType(field.type) : "",
                                   Constant(field.type, given->second)));
    }
  }
  return "{" + absl::StrJoin(parts, ", ") + "}";
}

std::string Constant(const Type& type, const Json& value) {
  if (IsJson(type)) {
    return "::nlohmann::json::parse(" + Literal(value.ToString()) + ")";
  }
  if (type.kind == Kind::kList) return BracedConstant(type, value);
  if (type.declared) {
    return type.declared->is_enum()
               ? EnumeratorName(*type.declared, value.string())
               : DataName(*type.declared) + BracedConstant(type, value);
  }
  if (value.kind() == Json::Kind::kString) {
    const std::string& text = value.string();
    if (!absl::StrContains(text, '\0')) return Literal(text);
    return absl::StrCat("::std::string(", Literal(text), ", ", text.size(),
                        ")");
  }
  return ScalarLiteral(value);
}

std::string OutputType(const Type& type) {
  // A body cannot have a list of artifacts as an output, so this is for stubs.
  if (type.kind == Kind::kArtifactList) return "::penstock::StubArtifactList";
  if (type.is_artifact()) return "::penstock::OutputArtifact";
  return "::penstock::Result<" + DataType(type) + ">";
}

// An open port is an artifact if it is always a file, and else text.
Port Settled(Port port) {
  if (port.type.kind != Kind::kOpen) return port;
  port.type.kind =
      port.delivery == Port::Delivery::kFile ? Kind::kArtifact : Kind::kString;
  if (port.default_value && port.default_value->kind() != Json::Kind::kString) {
    port.default_value = port.default_value->ToString();
  }
  return port;
}

}  // namespace

std::string DataType(const Type& type) {
  if (IsJson(type)) return "::nlohmann::json";
  if (type.declared && type.kind != Kind::kList)
    return DataName(*type.declared);
  switch (type.kind) {
    case Kind::kString:
      return "::std::string";
    case Kind::kInteger:
      return "::std::int64_t";
    case Kind::kDouble:
      return "double";
    case Kind::kBoolean:
      return "bool";
    case Kind::kList:
    case Kind::kArtifactList:
      return "::std::vector<" + DataType(penstock::internal::ItemType(type)) +
             ">";
    case Kind::kFinalStatus:
      return "::penstock::TaskStatus";
    default:
      return "::penstock::InputArtifact";
  }
}

std::string InputMember(const Port& port, const std::string& name) {
  const std::string type = DataType(port.type);
  if (penstock::internal::IsCheckpoint(port)) {
    return absl::StrCat(type, " ", name, " = {}");
  }
  if (port.default_value && port.type.is_parameter()) {
    return absl::StrCat(type, " ", name, " = ",
                        Constant(port.type, *port.default_value));
  }
  if (port.optional && port.type.kind != Kind::kFinalStatus) {
    return absl::StrCat("::std::optional<", type, "> ", name, " = {}");
  }
  return absl::StrCat(type, " ", name, " = {}");
}

DataMembers PrintDataMembers(const Subject& subject, int indent) {
  const Component& component = subject.component;
  const std::string margin(indent, ' ');
  DataMembers members;
  bool needs_json = false;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port port = Settled(component.inputs[i]);
    if (port.type.kind == Kind::kTaskConfig) continue;
    needs_json |= IsJson(port.type);
    absl::StrAppend(&members.inputs, Comment(port.description, indent), margin,
                    InputMember(port, subject.names.inputs[i]), ";\n");
  }
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    const Port port = Settled(component.outputs[i]);
    needs_json |= IsJson(port.type);
    absl::StrAppend(&members.outputs, Comment(port.description, indent), margin,
                    OutputType(port.type), " ", subject.names.outputs[i],
                    " = {};\n");
  }
  if (needs_json) members.include = "#include \"nlohmann/json.hpp\"\n";
  return members;
}

}  // namespace penstock::codegen::internal

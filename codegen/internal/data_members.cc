#include "penstock/codegen/internal/data_members.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/compiler/spec/checkpoint_port.h"

namespace penstock::codegen::internal {
namespace {

using Kind = Type::Kind;

bool IsScalar(Kind kind) {
  return kind == Kind::kString || kind == Kind::kInteger ||
         kind == Kind::kDouble || kind == Kind::kBoolean;
}

bool IsJson(const Type& type) {
  return type.is_parameter() &&
         !IsScalar(type.kind == Kind::kList ? type.item : type.kind);
}

std::string Constant(const Json& value) {
  if (value.kind() == Json::Kind::kList) {
    std::vector<std::string> items;
    for (const Json& item : value.list()) items.push_back(Constant(item));
    return "{" + absl::StrJoin(items, ", ") + "}";
  }
  if (value.kind() == Json::Kind::kString) {
    const std::string& text = value.string();
    if (!absl::StrContains(text, '\0')) return Literal(text);
    return absl::StrCat("::std::string(", Literal(text), ", ", text.size(),
                        ")");
  }
  return ScalarLiteral(value);
}

std::string InputMember(const Port& port, const std::string& name) {
  const std::string type = DataType(port.type);
  if (penstock::internal::IsCheckpoint(port)) {
    return absl::StrCat(type, " ", name, " = {}");
  }
  if (port.default_value && port.type.is_parameter()) {
    const Json& value = *port.default_value;
    return absl::StrCat(type, " ", name, " = ",
                        IsJson(port.type) ? "::nlohmann::json::parse(" +
                                                Literal(value.ToString()) + ")"
                                          : Constant(value));
  }
  if (port.optional && port.type.kind != Kind::kFinalStatus) {
    return absl::StrCat("::std::optional<", type, "> ", name, " = {}");
  }
  return absl::StrCat(type, " ", name, " = {}");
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

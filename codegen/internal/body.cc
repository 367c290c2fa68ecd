#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/printers.h"

namespace penstock::codegen::internal {
namespace {

using Kind = Type::Kind;

constexpr std::string_view kIncludes = R"(#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
$JSON#include "penstock/runtime/component/ports.h"

)";

constexpr std::string_view kDeclarations = R"(struct $TYPEArgs {
$INPUTS};

struct $TYPEResults {
$OUTPUTS};

$DESCRIPTION::absl::Status Run$TYPE(const $TYPEArgs& in, $TYPEResults& out);
)";

constexpr std::string_view kMain = R"(#include "$HEADER"
#include "penstock/runtime/component/internal/executor.h"

int main(int argc, char** argv) {
  ::penstock::internal::Executor executor(argc, argv);
  $SCOPE::$TYPEArgs in;
$INPUTS  $SCOPE::$TYPEResults out;
$OUTPUTS  return executor.Run([&] { return $SCOPE::Run$TYPE(in, out); });
}
)";

// A backend need not fill in a default.
constexpr std::string_view kInputWithDefault = R"(  {
    ::std::optional<$VALUE> given;
    executor.Input($KEY, given);
    if (given) in.$MEMBER = *given;
  }
)";

bool IsScalar(Kind kind) {
  return kind == Kind::kString || kind == Kind::kInteger ||
         kind == Kind::kDouble || kind == Kind::kBoolean;
}

bool IsJson(const Type& type) {
  return type.is_parameter() &&
         !IsScalar(type.kind == Kind::kList ? type.item : type.kind);
}

// The type of an input, or of an output that is a parameter.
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
  // C++ has no literal for the least integer.
  if (value.kind() == Json::Kind::kInteger &&
      value.integer() == std::numeric_limits<int64_t>::min()) {
    return "INT64_MIN";
  }
  return value.ToString();
}

std::string InputMember(const Port& port, const std::string& name) {
  const std::string type = DataType(port.type);
  if (port.default_value) {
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

}  // namespace

std::string PrintBodyHeader(const Subject& subject) {
  const Component& component = subject.component;
  bool needs_json = false;
  std::string inputs;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port& port = component.inputs[i];
    needs_json |= IsJson(port.type);
    absl::StrAppend(&inputs, Comment(port.description, 2), "  ",
                    InputMember(port, subject.names.inputs[i]), ";\n");
  }
  std::string outputs;
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    const Port& port = component.outputs[i];
    needs_json |= IsJson(port.type);
    absl::StrAppend(&outputs, Comment(port.description, 2), "  ::penstock::",
                    port.type.is_artifact()
                        ? "OutputArtifact"
                        : "Result<" + DataType(port.type) + ">",
                    " ", subject.names.outputs[i], " = {};\n");
  }
  return absl::StrReplaceAll(
             kIncludes,
             {{"$JSON",
               needs_json ? "#include \"nlohmann/json.hpp\"\n" : ""}}) +
         subject.InNamespace(absl::StrReplaceAll(
             kDeclarations,
             {{"$TYPE", subject.names.type},
              {"$INPUTS", inputs},
              {"$OUTPUTS", outputs},
              {"$DESCRIPTION", Comment(component.description, 0)}}));
}

std::string PrintMain(const Subject& subject, const std::string& body_header) {
  const Component& component = subject.component;
  std::string inputs;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port& port = component.inputs[i];
    inputs += absl::StrReplaceAll(port.default_value
                                      ? kInputWithDefault
                                      : "  executor.Input($KEY, in.$MEMBER);\n",
                                  {{"$VALUE", DataType(port.type)},
                                   {"$KEY", Literal(port.key)},
                                   {"$MEMBER", subject.names.inputs[i]}});
  }
  std::string outputs;
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    absl::StrAppend(&outputs, "  executor.Output(",
                    Literal(component.outputs[i].key), ", out.",
                    subject.names.outputs[i], ");\n");
  }
  return absl::StrReplaceAll(
      kMain,
      {{"$HEADER", body_header},
       {"$SCOPE", subject.name_space.empty() ? "" : "::" + subject.name_space},
       {"$TYPE", subject.names.type},
       {"$INPUTS", inputs},
       {"$OUTPUTS", outputs}});
}

}  // namespace penstock::codegen::internal

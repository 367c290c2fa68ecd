#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "crc32c/crc32c.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/printers.h"
#include "penstock/codegen/internal/spec_types.h"
#include "penstock/compiler/spec/checkpoint_port.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::codegen::internal {
namespace {

using Kind = Type::Kind;
using penstock::internal::Implementation;

// The ABI tag keeps the linker from merging two components of one name, and so
// from silently running the wrong one.
constexpr std::string_view kClass =
    R"($DESCRIPTIONstruct [[gnu::abi_tag("spec_$CHECKSUM")]] $TYPE {
  // Tags that put an input's name in the C++ compiler's messages.
  struct Input {
$TAGS  };

$MEMBERS  class Task : public ::penstock::$BASE<Task> {
   public:
    using $BASE::$BASE;
$ACCESSORS  };

  static const ::std::shared_ptr<const ::penstock::Component>& Definition() {
$DEFINITION    static const auto component =
        ::penstock::internal::MakeComponent(kDefinition);
    return component;
  }

  ::std::vector<::penstock::internal::ExprPtr> Arguments() const {
    return {
$ARGUMENTS    };
  }
};
)";

std::string ArtifactClass(std::string_view title) {
  constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
      {Artifact::kSchemaTitle, "Artifact"},
      {Dataset::kSchemaTitle, "Dataset"},
      {Model::kSchemaTitle, "Model"},
      {Metrics::kSchemaTitle, "Metrics"},
      {ClassificationMetrics::kSchemaTitle, "ClassificationMetrics"},
      {SlicedClassificationMetrics::kSchemaTitle,
       "SlicedClassificationMetrics"},
      {Html::kSchemaTitle, "Html"},
      {Markdown::kSchemaTitle, "Markdown"},
  };
  for (const auto& [known, name] : kClasses) {
    if (title == known) return absl::StrCat("::penstock::", name);
  }
  return absl::StrCat("::penstock::CustomArtifact<", Literal(title), ">");
}

}  // namespace

std::string ValueType(const Type& type) {
  if (type.declared && type.kind != Kind::kList)
    return PipelineName(*type.declared);
  switch (type.kind) {
    case Kind::kString:
      return "::std::string";
    case Kind::kInteger:
      return "::std::int64_t";
    case Kind::kDouble:
      return "double";
    case Kind::kBoolean:
      return "bool";
    case Kind::kDict:
      return "::penstock::Dict";
    case Kind::kList:
      if (type.item == Kind::kJson) return "::penstock::List";
      [[fallthrough]];
    case Kind::kArtifactList:
      return "::std::vector<" + ValueType(penstock::internal::ItemType(type)) +
             ">";
    case Kind::kOpen:
      return "::penstock::Open";
    case Kind::kArtifact:
      return ArtifactClass(type.name);
    case Kind::kFinalStatus:
      return "::penstock::TaskFinalStatus";
    case Kind::kJson:
    case Kind::kTaskConfig:
      break;
  }
  return "::penstock::Json";
}

std::string PortComment(const Port& port, int indent) {
  std::string comment = Comment(port.description, indent);
  if (port.type.kind == Kind::kOpen && !port.type.name.empty()) {
    comment += Comment("Declared as " + port.type.name + ".", indent);
  }
  if (!port.choices.empty()) {
    comment += Comment("One of " + Json(port.choices).ToString() + ".", indent);
  }
  if (port.default_value) {
    comment += Comment("Default: " + port.default_value->ToString(), indent);
  }
  return comment;
}

std::string PrintBinding(const Subject& subject) {
  const Component& component = subject.component;
  std::string tags;
  std::string members;
  std::string arguments;
  for (size_t i = 0; i < component.inputs.size(); ++i) {
    const Port& port = component.inputs[i];
    const std::string& name = subject.names.inputs[i];
    if (port.type.kind == Kind::kTaskConfig ||
        penstock::internal::IsCheckpoint(port)) {
      arguments += "        nullptr,\n";
      continue;
    }
    absl::StrAppend(&tags, "    struct ", name, ";\n");
    absl::StrAppend(&members, PortComment(port, 2),
                    "  ::penstock::", port.optional ? "OptionalArg<" : "Arg<",
                    ValueType(port.type), ", Input::", name, "> ", name,
                    port.optional ? " = ::penstock::kAbsent;\n\n" : ";\n\n");
    absl::StrAppend(&arguments, "        ExprOf(", name, "),\n");
  }

  std::string accessors;
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    const Port& port = component.outputs[i];
    const std::string type = ValueType(port.type);
    absl::StrAppend(&accessors, "\n", PortComment(port, 4),
                    "    ::penstock::Value<", type, "> ",
                    subject.names.outputs[i], "() const {\n",
                    "      return OutputAt<", type, ">(", i, ");\n    }\n");
  }

  const std::string definition = PrintDefinition(component, 4);
  const bool is_container =
      component.implementation->kind == Implementation::Kind::kContainer;
  const std::string declaration = absl::StrReplaceAll(
      kClass,
      {{"$DESCRIPTION", Comment(component.description, 0)},
       {"$CHECKSUM", absl::StrCat(absl::Hex(crc32c::Crc32c(definition)))},
       {"$TYPE", subject.names.type},
       {"$TAGS", tags},
       {"$MEMBERS", members},
       {"$BASE", is_container ? "ContainerTask" : "PipelineTask"},
       {"$ACCESSORS", accessors},
       {"$DEFINITION", definition},
       {"$ARGUMENTS", arguments}});
  return "#pragma once\n\n#include \"penstock/sdk/pipeline.h\"\n\n" +
         PrintPipelineTypes(TypesIn(component)) +
         subject.InNamespace(declaration);
}

}  // namespace penstock::codegen::internal

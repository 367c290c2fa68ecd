#include "penstock/codegen/internal/spec_types.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "crc32c/crc32c.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/data_members.h"
#include "penstock/codegen/internal/identifiers.h"
#include "penstock/codegen/internal/printers.h"

namespace penstock::codegen::internal {
namespace {

// The inline namespace and the ABI tags keep the linker from merging two types
// of one name. Clang allows no such tag on an enum.
constexpr std::string_view kEnum = R"(inline namespace spec_$CHECKSUM {

enum class $NAME {
$ENUMERATORS};

// Returns the value as the spec spells it.
constexpr ::std::string_view ToString($NAME value) {
  switch (value) {
$CASES  }
  return "";
}

}  // namespace spec_$CHECKSUM
)";

constexpr std::string_view kPipelineStruct =
    R"(struct [[gnu::abi_tag("spec_$CHECKSUM")]] $NAME {
  // Tags that put a field's name in the C++ compiler's messages.
  struct $TAG {
$FIELD_TAGS  };
$MEMBERS};
)";

constexpr std::string_view kDeclared = R"(template <>
struct penstock::internal::Declared<$TYPE> {
  static const Type& Get() {
$DEFINITION    static const Type type = MakeType(kDefinition);
    return type;
  }
$RECORD};
)";

constexpr std::string_view kRecord = R"(
  static ExprPtr Record(const $TYPE& value) {
    return MakeStruct(Get(), {
$FIELDS    });
  }
)";

constexpr std::string_view kFieldsOf = R"(
// The methods of a Value<$NAME>.
template <>
class penstock::internal::FieldsOf<$TYPE> : public AnyValue {
 public:
  explicit FieldsOf(const ExprPtr& expr)
      : AnyValue(Convert(expr, Declared<$TYPE>::Get())) {}
$METHODS};
)";

constexpr std::string_view kFieldMethod = R"(  Value<$VALUE> $MEMBER() const {
    return Value<$VALUE>(MakeField(ExprOf(*this), $KEY));
  }
)";

constexpr std::string_view kOptionalFieldMethod =
    R"(  OptionalField<$VALUE> $MEMBER() const {
    return {ExprOf(*this), $KEY};
  }
)";

constexpr std::string_view kDataStruct =
    R"(struct [[gnu::abi_tag("spec_$CHECKSUM")]] $NAMEData {
$MEMBERS
  bool operator==(const $NAMEData&) const = default;

  // Penstock reads and writes the struct through these.
  static constexpr ::std::string_view kSpecName = "$NAME";
  template <typename Self, typename Visitor>
  static void VisitFields(Self& self, Visitor visit) {
$VISITS  }
};
)";

// Returns "acme::steps" for the scope "::acme::steps::".
std::string NamespaceOf(const DeclaredType& type) {
  return type.scope == "::" ? "" : type.scope.substr(2, type.scope.size() - 4);
}

std::string ShortEnumerator(const std::string& value) {
  return "k" + CamelCase(value);
}

std::string ChecksumOf(const DeclaredType& type) {
  std::string text = type.scope + PrintDefinition(type, 0);
  for (const Port& field : type.fields) text += ValueType(field.type);
  return absl::StrCat(absl::Hex(crc32c::Crc32c(text)));
}

std::string Guarded(std::string_view form, const DeclaredType& type,
                    const std::string& code) {
  const std::string guard =
      absl::StrCat("PENSTOCK_", form, "_", type.name, "_", ChecksumOf(type));
  return absl::StrCat("#ifndef ", guard, "\n#define ", guard, "\n", code,
                      "#endif\n\n");
}

std::string PrintEnum(const DeclaredType& type) {
  std::string enumerators;
  std::string cases;
  for (const std::string& value : type.enumerators) {
    const std::string name = ShortEnumerator(value);
    absl::StrAppend(&enumerators, "  ", name, ",\n");
    absl::StrAppend(&cases, "    case ", type.name, "::", name,
                    ":\n      return ", Literal(value), ";\n");
  }
  return Guarded(
      "ENUM", type,
      InNamespace(NamespaceOf(type),
                  absl::StrReplaceAll(kEnum, {{"$CHECKSUM", ChecksumOf(type)},
                                              {"$NAME", type.name},
                                              {"$ENUMERATORS", enumerators},
                                              {"$CASES", cases}})));
}

std::string PrintDeclared(const DeclaredType& type, const std::string& record) {
  return absl::StrReplaceAll(kDeclared,
                             {{"$TYPE", PipelineName(type)},
                              {"$DEFINITION", PrintDefinition(type, 4)},
                              {"$RECORD", record}});
}

std::string PrintPipelineStruct(const DeclaredType& type) {
  // A class cannot have a member of its own name.
  const std::string tag = type.name == "Field" ? "Member" : "Field";
  std::string tags;
  std::string members;
  std::string fields;
  std::string methods;
  for (const Port& field : type.fields) {
    const std::string name = MemberName(field.name);
    const std::string value = ValueType(field.type);
    const std::string comment = PortComment(field, 2);
    absl::StrAppend(&tags, "    struct ", name, ";\n");
    absl::StrAppend(&members, "\n", comment, "  ::penstock::",
                    field.optional ? "OptionalFieldArg<" : "FieldArg<", value,
                    ", ", tag, "::", name, "> ", name,
                    field.optional ? " = ::penstock::kAbsent;\n" : ";\n");
    absl::StrAppend(&fields, "        ExprOf(value.", name, "),\n");
    const bool may_be_absent = field.optional && !field.default_value;
    absl::StrAppend(
        &methods, "\n", comment,
        absl::StrReplaceAll(may_be_absent ? kOptionalFieldMethod : kFieldMethod,
                            {{"$VALUE", value},
                             {"$MEMBER", name},
                             {"$KEY", Literal(field.name)}}));
  }
  const std::string qualified = PipelineName(type);
  return absl::StrCat(
      InNamespace(
          NamespaceOf(type),
          absl::StrReplaceAll(kPipelineStruct, {{"$CHECKSUM", ChecksumOf(type)},
                                                {"$NAME", type.name},
                                                {"$TAG", tag},
                                                {"$FIELD_TAGS", tags},
                                                {"$MEMBERS", members}})),
      "\n",
      PrintDeclared(type, absl::StrReplaceAll(kRecord, {{"$TYPE", qualified},
                                                        {"$FIELDS", fields}})),
      absl::StrReplaceAll(
          kFieldsOf,
          {{"$NAME", type.name}, {"$TYPE", qualified}, {"$METHODS", methods}}));
}

std::string PrintDataStruct(const DeclaredType& type) {
  std::string members;
  std::string visits;
  for (const Port& field : type.fields) {
    const std::string name = MemberName(field.name);
    absl::StrAppend(&members, Comment(field.description, 2), "  ",
                    InputMember(field, name), ";\n");
    absl::StrAppend(&visits, "    visit(", Literal(field.name), ", self.", name,
                    ", /*is_required=*/", field.optional ? "false" : "true",
                    ");\n");
  }
  return InNamespace(
      NamespaceOf(type),
      absl::StrReplaceAll(kDataStruct, {{"$CHECKSUM", ChecksumOf(type)},
                                        {"$NAME", type.name},
                                        {"$MEMBERS", members},
                                        {"$VISITS", visits}}));
}

void SetScope(const std::string& scope, Type& type) {
  if (!type.declared || !type.declared->scope.empty()) return;
  DeclaredType scoped = *type.declared;
  scoped.scope = scope;
  for (Port& field : scoped.fields) SetScope(scope, field.type);
  type.declared = std::make_shared<const DeclaredType>(std::move(scoped));
}

void AddTypesIn(const Type& type, SpecTypes& found) {
  const auto has_its_name = [&](const DeclaredType* known) {
    return known->name == type.declared->name;
  };
  if (!type.declared || std::ranges::any_of(found, has_its_name)) return;
  for (const Port& field : type.declared->fields) AddTypesIn(field.type, found);
  found.push_back(type.declared.get());
}

}  // namespace

Component WithScopedTypes(Component component, const std::string& name_space) {
  const std::string scope =
      name_space.empty() ? "::" : "::" + name_space + "::";
  for (Port& port : component.inputs) SetScope(scope, port.type);
  for (Port& port : component.outputs) SetScope(scope, port.type);
  return component;
}

SpecTypes TypesIn(const std::vector<Type>& types) {
  SpecTypes found;
  for (const Type& type : types) AddTypesIn(type, found);
  return found;
}

SpecTypes TypesIn(const Component& component) {
  SpecTypes found;
  for (const Port& port : component.inputs) AddTypesIn(port.type, found);
  for (const Port& port : component.outputs) AddTypesIn(port.type, found);
  return found;
}

void CheckTypeNames(const SpecTypes& types, std::vector<std::string> taken,
                    Diagnostics& diagnostics) {
  for (const DeclaredType* type : types) {
    const Location place = {type->file, type->line, type->column};
    if (const std::string name_space = NamespaceOf(*type);
        !name_space.empty() && !IsNamespace(name_space)) {
      diagnostics.Error({type->file},
                        Quoted(name_space) + " is not a C++ namespace");
    }
    std::vector<std::string> names = {PipelineName(*type)};
    if (!type->is_enum()) names.push_back(DataName(*type));
    for (const std::string& name : names) {
      if (std::ranges::count(taken, name) > 0) {
        diagnostics.Error(
            place, absl::StrCat("the type ", Quoted(type->name),
                                " needs the C++ name ", Quoted(name.substr(2)),
                                ", which the component or another type has"));
      }
      taken.push_back(name);
    }
    MemberNames(type->fields, "fields", type->file, diagnostics);
    std::map<std::string, std::string> owners;
    for (const std::string& value : type->enumerators) {
      const auto [first, is_new] =
          owners.emplace(ShortEnumerator(value), value);
      if (is_new) continue;
      diagnostics.Error(
          place, absl::StrCat("values ", Quoted(first->second), " and ",
                              Quoted(value), " both become ",
                              Quoted(first->first), " in C++; rename one"));
    }
  }
}

std::string PipelineName(const DeclaredType& type) {
  return type.scope + type.name;
}

std::string DataName(const DeclaredType& type) {
  return PipelineName(type) + (type.is_enum() ? "" : "Data");
}

std::string EnumeratorName(const DeclaredType& type, const std::string& value) {
  return PipelineName(type) + "::" + ShortEnumerator(value);
}

std::string PrintPipelineTypes(const SpecTypes& types) {
  std::string code;
  for (const DeclaredType* type : types) {
    if (type->is_enum()) code += PrintEnum(*type);
    code += Guarded("VALUE", *type,
                    type->is_enum() ? PrintDeclared(*type, "")
                                    : PrintPipelineStruct(*type));
  }
  return code;
}

std::string PrintDataTypes(const SpecTypes& types) {
  if (types.empty()) return "";
  std::string code;
  for (const DeclaredType* type : types) {
    code += type->is_enum() ? PrintEnum(*type)
                            : Guarded("DATA", *type, PrintDataStruct(*type));
  }
  return absl::StrCat(
      "#include <cstdint>\n#include <optional>\n#include <string>\n"
      "#include <string_view>\n#include <vector>\n\n",
      absl::StrContains(code, "::nlohmann::json")
          ? "#include \"nlohmann/json.hpp\"\n\n"
          : "",
      code);
}

}  // namespace penstock::codegen::internal

// Prints a component as the literals of sdk/graph/definition.h.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/identifiers.h"
#include "penstock/codegen/internal/initializer.h"
#include "penstock/codegen/internal/printers.h"
#include "penstock/sdk/declared_type.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock::codegen::internal {
namespace {

using penstock::internal::Container;
using penstock::internal::GraphArgument;
using penstock::internal::GraphTask;
using penstock::internal::Implementation;
using penstock::internal::Word;

// An initializer that is nested deeper becomes a constant of its own. That
// keeps it readable, and far from Clang's limit of 256 open braces.
constexpr int kMaxInitializerDepth = 12;

// The switches have no default, so a new enumerator is a compiler warning.
#define PENSTOCK_NAME(Enum, enumerator) \
  case Enum::enumerator:                \
    return #Enum "::" #enumerator

std::string_view NameOf(Type::Kind kind) {
  switch (kind) {
    PENSTOCK_NAME(Type::Kind, kJson);
    PENSTOCK_NAME(Type::Kind, kString);
    PENSTOCK_NAME(Type::Kind, kInteger);
    PENSTOCK_NAME(Type::Kind, kDouble);
    PENSTOCK_NAME(Type::Kind, kBoolean);
    PENSTOCK_NAME(Type::Kind, kList);
    PENSTOCK_NAME(Type::Kind, kDict);
    PENSTOCK_NAME(Type::Kind, kOpen);
    PENSTOCK_NAME(Type::Kind, kArtifact);
    PENSTOCK_NAME(Type::Kind, kArtifactList);
    PENSTOCK_NAME(Type::Kind, kFinalStatus);
    PENSTOCK_NAME(Type::Kind, kTaskConfig);
  }
  return {};
}

std::string_view NameOf(Port::Delivery delivery) {
  switch (delivery) {
    PENSTOCK_NAME(Port::Delivery, kValue);
    PENSTOCK_NAME(Port::Delivery, kFile);
    PENSTOCK_NAME(Port::Delivery, kBoth);
    PENSTOCK_NAME(Port::Delivery, kEither);
  }
  return {};
}

std::string_view NameOf(Word::Kind kind) {
  switch (kind) {
    PENSTOCK_NAME(Word::Kind, kText);
    PENSTOCK_NAME(Word::Kind, kInputValue);
    PENSTOCK_NAME(Word::Kind, kInputPath);
    PENSTOCK_NAME(Word::Kind, kInputUri);
    PENSTOCK_NAME(Word::Kind, kOutputPath);
    PENSTOCK_NAME(Word::Kind, kOutputUri);
    PENSTOCK_NAME(Word::Kind, kConcat);
    PENSTOCK_NAME(Word::Kind, kIfPresent);
    PENSTOCK_NAME(Word::Kind, kIfTrue);
  }
  return {};
}

std::string_view NameOf(GraphArgument::Kind kind) {
  switch (kind) {
    PENSTOCK_NAME(GraphArgument::Kind, kConstant);
    PENSTOCK_NAME(GraphArgument::Kind, kInput);
    PENSTOCK_NAME(GraphArgument::Kind, kOutput);
    PENSTOCK_NAME(GraphArgument::Kind, kOperator);
  }
  return {};
}

std::string_view NameOf(Implementation::Kind kind) {
  switch (kind) {
    PENSTOCK_NAME(Implementation::Kind, kContainer);
    PENSTOCK_NAME(Implementation::Kind, kGraph);
    PENSTOCK_NAME(Implementation::Kind, kIr);
  }
  return {};
}

#undef PENSTOCK_NAME

// Each Of() returns the initializer of a value's literal. What the initializer
// refers to by name, such as the child of a graph, is declared on the way.
class DefinitionPrinter {
 public:
  explicit DefinitionPrinter(size_t indent) : margin_(indent, ' ') {}

  template <typename T>
  std::string Print(std::string_view literal, const T& subject) {
    AddDeclaration(literal, "kDefinition", Of(subject));
    std::string code;
    for (const std::string& name : used_) {
      absl::StrAppend(&code, margin_, "using ", name, ";\n");
    }
    return absl::StrCat(code, "\n", declarations_);
  }

 private:
  // Makes one of the SDK's types known by its short name.
  void Use(std::string_view type) {
    const bool is_public = type == "Type" || type == "Port";
    used_.insert(
        absl::StrCat("::penstock::", is_public ? "" : "internal::", type));
  }

  void AddDeclaration(std::string_view type, std::string_view declarator,
                      const Initializer& value) {
    Use(type.substr(0, type.find('<')));
    const std::string start = absl::StrCat(margin_, "static constexpr ", type,
                                           " ", declarator, " = ");
    absl::StrAppend(&declarations_, start,
                    value.Print(margin_.size(), start.size()), ";\n");
  }

  // Declares a constant whose name says `what` it is, and returns the name.
  // Equal constants are declared once. `extent` is "[]" for an array.
  std::string Declare(std::string_view type, std::string_view what,
                      const Initializer& value, std::string_view extent = "") {
    std::string& name = constants_[absl::StrCat(type, value.Print(0, 0))];
    if (!name.empty()) return name;
    const std::string stem = "k" + CamelCase(what);
    // A stem ends in a fixed word, so no other stem equals it plus a number.
    const int uses = ++stems_[stem];
    name = uses == 1 ? stem : absl::StrCat(stem, uses);
    AddDeclaration(type, absl::StrCat(name, extent), value);
    return name;
  }

  Initializer Shallow(std::string_view type, std::string_view what,
                      Initializer value) {
    if (value.depth() <= kMaxInitializerDepth) return value;
    return Initializer(Declare(type, what, value));
  }

  // Each Set() adds a member to `fields`, unless it has its default value.
  template <typename T>
  void Set(Initializer& fields, std::string_view member, const T& value) {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    } else if constexpr (std::is_scalar_v<T>) {
      if (value == T{}) return;
    }
    Initializer initializer = Of(value);
    if (!initializer.is_empty_list())
      fields.Add(member, std::move(initializer));
  }

  static Initializer Of(bool value) {
    return Initializer(value ? "true" : "false");
  }

  static Initializer Of(int value) { return Initializer(absl::StrCat(value)); }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  Initializer Of(Enum value) {
    const std::string_view name = NameOf(value);
    Use(name.substr(0, name.find(':')));
    return Initializer(std::string(name));
  }

  Initializer Of(const std::string& text) {
    if (!absl::StrContains(text, '\0')) {
      return Initializer(ReadableLiterals(text));
    }
    Use("TextLiteral");
    return Initializer(
        absl::StrCat("TextLiteral(", Literal(text), ", ", text.size(), ")"));
  }

  template <typename T>
  Initializer Of(const std::vector<T>& items) {
    Initializer list;
    for (const T& item : items) list.Add(Of(item));
    return list;
  }

  template <typename T>
  Initializer Of(const std::map<std::string, T>& entries) {
    Initializer list;
    for (const auto& [key, value] : entries) {
      Initializer entry;
      entry.Add(Of(key));
      entry.Add(Of(value));
      list.Add(std::move(entry));
    }
    return list;
  }

  Initializer Of(const Json& value) {
    switch (value.kind()) {
      case Json::Kind::kNull:
        return Initializer("nullptr");
      case Json::Kind::kString:
        return Of(value.string());
      case Json::Kind::kList:
        Use("JsonLiteral");
        if (value.list().empty())
          return Initializer("JsonLiteral::Empty::kList");
        return Initializer(
            Declare("JsonLiteral", owner_ + " list", Of(value.list()), "[]"));
      case Json::Kind::kDict:
        Use("JsonLiteral");
        if (value.dict().empty())
          return Initializer("JsonLiteral::Empty::kDict");
        return Initializer(Declare("EntryLiteral<JsonLiteral>",
                                   owner_ + " dict", Of(value.dict()), "[]"));
      default:
        return Initializer(ScalarLiteral(value));
    }
  }

  Initializer Of(const Type& type) {
    Initializer fields;
    Set(fields, "kind", type.kind);
    Set(fields, "item", type.item);
    Set(fields, "name", type.name);
    Set(fields, "version", type.version);
    if (type.declared) {
      const std::string name =
          Declare("DeclaredTypeLiteral", type.declared->name + " type",
                  Of(*type.declared));
      fields.Add("declared", Initializer("&" + name));
    }
    return fields;
  }

  Initializer Of(DeclaredType type) {
    // Types that differ only in their descriptions are one type.
    for (Port& field : type.fields) field.description.clear();
    const std::string owner = owner_;
    Initializer fields;
    Set(fields, "name", type.name);
    Set(fields, "enumerators", type.enumerators);
    Set(fields, "fields", type.fields);
    owner_ = owner;
    return fields;
  }

  Initializer Of(const Port& port) {
    owner_ = port.name;
    Initializer fields;
    Set(fields, "name", port.name);
    Set(fields, "key", port.key);
    Set(fields, "description", port.description);
    Set(fields, "type", port.type);
    Set(fields, "delivery", port.delivery);
    Set(fields, "optional", port.optional);
    if (port.default_value) Set(fields, "default_value", *port.default_value);
    Set(fields, "choices", port.choices);
    return fields;
  }

  // An index of 0 is printed where it has a meaning, though it is the default.
  static void SetIndex(Initializer& fields, std::string_view member, int index,
                       bool has_meaning) {
    if (has_meaning || index != 0) fields.Add(member, Of(index));
  }

  Initializer Of(const Word& word) {
    Initializer fields;
    Set(fields, "kind", word.kind);
    Set(fields, "text", word.text);
    SetIndex(
        fields, "port", word.port,
        word.kind != Word::Kind::kText && word.kind != Word::Kind::kConcat);
    Set(fields, "items", word.items);
    Set(fields, "else_items", word.else_items);
    return Shallow("WordLiteral", "inner word", std::move(fields));
  }

  Initializer Of(const Container::FileOutput& output) {
    Initializer fields;
    fields.Add("port", Of(output.port));
    Set(fields, "path", output.path);
    return fields;
  }

  Initializer Of(const Container& container) {
    Initializer fields;
    Set(fields, "image", container.image);
    Set(fields, "command", container.command);
    Set(fields, "args", container.args);
    Set(fields, "env", container.env);
    Set(fields, "file_outputs", container.file_outputs);
    Set(fields, "resources", container.resources);
    Set(fields, "passthroughs", container.passthroughs);
    Set(fields, "program_name", container.program_name);
    Set(fields, "program_path", container.program_path);
    return fields;
  }

  Initializer Of(const GraphArgument& argument) {
    const bool is_input = argument.kind == GraphArgument::Kind::kInput;
    const bool is_output = argument.kind == GraphArgument::Kind::kOutput;
    Initializer fields;
    Set(fields, "kind", argument.kind);
    if (argument.constant.kind() != Json::Kind::kNull) {
      Set(fields, "constant", argument.constant);
    }
    Set(fields, "text", argument.text);
    SetIndex(fields, "task", argument.task, is_output);
    SetIndex(fields, "port", argument.port, is_input || is_output);
    Set(fields, "operands", argument.operands);
    return Shallow("GraphArgumentLiteral", owner_ + " operand",
                   std::move(fields));
  }

  Initializer Of(const GraphTask& task) {
    std::string& child = children_[task.component.get()];
    if (child.empty()) {
      child = Declare("ComponentLiteral", task.component->name + " component",
                      Of(*task.component));
    }
    owner_ = task.name;
    Initializer fields;
    Set(fields, "name", task.name);
    fields.Add("component", Initializer("&" + child));
    Set(fields, "arguments", task.arguments);
    if (task.condition) {
      const std::string condition =
          Declare("GraphArgumentLiteral", task.name + " condition",
                  Of(*task.condition));
      fields.Add("condition", Initializer("&" + condition));
    }
    Set(fields, "retries", task.retries);
    if (!task.caching) fields.Add("caching", Of(false));
    return fields;
  }

  Initializer Of(const Implementation& implementation) {
    Initializer fields;
    Set(fields, "kind", implementation.kind);
    Set(fields, "container", implementation.container);
    Set(fields, "tasks", implementation.tasks);
    Set(fields, "results", implementation.results);
    Set(fields, "ir", implementation.ir);
    Set(fields, "on_host", implementation.on_host);
    return fields;
  }

  Initializer Of(const Component& component) {
    Initializer fields;
    Set(fields, "name", component.name);
    Set(fields, "description", component.description);
    Set(fields, "inputs", component.inputs);
    Set(fields, "outputs", component.outputs);
    Set(fields, "implementation", *component.implementation);
    return fields;
  }

  std::string margin_;
  // The qualified names that need a using-declaration.
  std::set<std::string> used_;
  std::string declarations_;
  // The name of the port or task that is being printed. Its lists and dicts are
  // named after it.
  std::string owner_;
  // The name of each constant, by its type and initializer.
  std::map<std::string, std::string> constants_;
  // How many constants have been named after each stem.
  std::map<std::string, int> stems_;
  // The constant of each child, which spares printing a shared one again.
  std::map<const Component*, std::string> children_;
};

}  // namespace

std::string PrintDefinition(const Component& component, int indent) {
  return DefinitionPrinter(indent).Print("ComponentLiteral", component);
}

std::string PrintDefinition(const DeclaredType& type, int indent) {
  return DefinitionPrinter(indent).Print("DeclaredTypeLiteral", type);
}

}  // namespace penstock::codegen::internal

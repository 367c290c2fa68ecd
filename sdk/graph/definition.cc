#include "penstock/sdk/graph/definition.h"

#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/declared_type.h"

namespace penstock::internal {
namespace {

// Each Copy() fills a new object from its literal.
void Copy(const PortLiteral& from, Port& to);
void Copy(const WordLiteral& from, Word& to);
void Copy(const GraphArgumentLiteral& from, GraphArgument& to);
void Copy(const GraphTaskLiteral& from, GraphTask& to);

void Copy(bool from, bool& to) { to = from; }

void Copy(TextLiteral from, std::string& to) {
  to.assign(from.data, from.size);
}

void Copy(const FileOutputLiteral& from, Container::FileOutput& to) {
  to.port = from.port;
  Copy(from.path, to.path);
}

Json JsonOf(const JsonLiteral& literal) {
  switch (literal.kind) {
    case Json::Kind::kNull:
      return nullptr;
    case Json::Kind::kBoolean:
      return literal.integer != 0;
    case Json::Kind::kInteger:
      return literal.integer;
    case Json::Kind::kDouble:
      return literal.number;
    case Json::Kind::kString:
      return std::string(literal.text.data, literal.text.size);
    case Json::Kind::kList: {
      List items;
      for (const JsonLiteral& item : std::span(literal.items, literal.size)) {
        items.push_back(JsonOf(item));
      }
      return items;
    }
    case Json::Kind::kDict:
      break;
  }
  Dict fields;
  for (const auto& [key, value] : std::span(literal.fields, literal.size)) {
    fields[std::string(key.data, key.size)] = JsonOf(value);
  }
  return fields;
}

template <typename From, typename To>
void Copy(std::initializer_list<From> from, std::vector<To>& to) {
  to = std::vector<To>(from.size());
  To* next = to.data();
  for (const From& item : from) Copy(item, *next++);
}

template <typename From, typename To>
void Copy(std::initializer_list<EntryLiteral<From>> from,
          std::map<std::string, To>& to) {
  for (const auto& [key, value] : from) {
    Copy(value, to[std::string(key.data, key.size)]);
  }
}

void Copy(const PortLiteral& from, Port& to) {
  Copy(from.name, to.name);
  Copy(from.key, to.key);
  Copy(from.description, to.description);
  to.type.kind = from.type.kind;
  to.type.item = from.type.item;
  Copy(from.type.name, to.type.name);
  Copy(from.type.version, to.type.version);
  if (from.type.declared != nullptr) {
    to.type.declared = MakeType(*from.type.declared).declared;
  }
  to.delivery = from.delivery;
  to.optional = from.optional;
  if (from.default_value.present) to.default_value = JsonOf(from.default_value);
  for (const JsonLiteral& choice : from.choices) {
    to.choices.push_back(JsonOf(choice));
  }
}

void Copy(const WordLiteral& from, Word& to) {
  to.kind = from.kind;
  Copy(from.text, to.text);
  to.port = from.port;
  Copy(from.items, to.items);
  Copy(from.else_items, to.else_items);
}

void Copy(const ContainerLiteral& from, Container& to) {
  Copy(from.image, to.image);
  Copy(from.command, to.command);
  Copy(from.args, to.args);
  Copy(from.env, to.env);
  Copy(from.file_outputs, to.file_outputs);
  Copy(from.resources, to.resources);
  Copy(from.passthroughs, to.passthroughs);
  Copy(from.program_name, to.program_name);
  Copy(from.program_path, to.program_path);
}

void Copy(const GraphArgumentLiteral& from, GraphArgument& to) {
  to.kind = from.kind;
  to.constant = JsonOf(from.constant);
  Copy(from.text, to.text);
  to.task = from.task;
  to.port = from.port;
  Copy(from.operands, to.operands);
}

void Copy(const GraphTaskLiteral& from, GraphTask& to) {
  Copy(from.name, to.name);
  to.component = MakeComponent(*from.component);
  Copy(from.arguments, to.arguments);
  if (from.condition != nullptr) Copy(*from.condition, to.condition.emplace());
  to.retries = from.retries;
  to.caching = from.caching;
}

void Copy(const ImplementationLiteral& from, Implementation& to) {
  to.kind = from.kind;
  Copy(from.container, to.container);
  Copy(from.tasks, to.tasks);
  Copy(from.results, to.results);
  Copy(from.ir, to.ir);
  to.on_host = from.on_host;
}

}  // namespace

Type MakeType(const DeclaredTypeLiteral& literal) {
  auto type = std::make_shared<DeclaredType>();
  Copy(literal.name, type->name);
  Copy(literal.enumerators, type->enumerators);
  Copy(literal.fields, type->fields);
  return {.kind = type->kind(), .declared = type};
}

std::shared_ptr<const Component> MakeComponent(
    const ComponentLiteral& literal) {
  auto implementation = std::make_shared<Implementation>();
  Copy(literal.implementation, *implementation);
  auto component = std::make_shared<Component>();
  Copy(literal.name, component->name);
  Copy(literal.description, component->description);
  Copy(literal.inputs, component->inputs);
  Copy(literal.outputs, component->outputs);
  component->implementation = std::move(implementation);
  return component;
}

}  // namespace penstock::internal

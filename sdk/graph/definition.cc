#include "penstock/sdk/graph/definition.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "nlohmann/json.hpp"
#include "penstock/sdk/graph/implementation.h"

namespace penstock {
namespace internal {
namespace {

using Tree = nlohmann::ordered_json;

std::string Dump(const Tree& tree, int indent) {
  return tree.dump(indent, ' ', false, Tree::error_handler_t::replace);
}

Tree ToTree(const Json& value) {
  switch (value.kind()) {
    case Json::Kind::kNull:
      return nullptr;
    case Json::Kind::kBoolean:
      return value.boolean();
    case Json::Kind::kInteger:
      return value.integer();
    case Json::Kind::kDouble:
      return value.number();
    case Json::Kind::kString:
      return value.string();
    case Json::Kind::kList: {
      Tree items = Tree::array();
      for (const Json& item : value.list()) items.push_back(ToTree(item));
      return items;
    }
    case Json::Kind::kDict:
      break;
  }
  // The keys are already distinct, so the map's linear search is passed over.
  Tree::object_t fields;
  for (const auto& [key, field] : value.dict()) {
    fields.emplace_back(key, ToTree(field));
  }
  return fields;
}

Json FromTree(const Tree& tree) {
  if (tree.is_boolean()) return tree.get<bool>();
  if (tree.is_number_unsigned()) return tree.get<uint64_t>();
  if (tree.is_number_integer()) return tree.get<int64_t>();
  if (tree.is_number()) return tree.get<double>();
  if (tree.is_string()) return tree.get<std::string>();
  if (tree.is_array()) {
    List items;
    for (const Tree& item : tree) items.push_back(FromTree(item));
    return items;
  }
  if (!tree.is_object()) return nullptr;
  Dict fields;
  for (const auto& [key, field] : tree.items()) fields[key] = FromTree(field);
  return fields;
}

// Each Fields() names a struct's members once, for both directions. Enums are
// stored by number, so their values may only be added to.
void Fields(Type& type, auto&& field) {
  field("kind", type.kind);
  field("item", type.item);
  field("name", type.name);
  field("version", type.version);
}

void Fields(Port& port, auto&& field) {
  field("name", port.name);
  field("key", port.key);
  field("description", port.description);
  field("type", port.type);
  field("delivery", port.delivery);
  field("optional", port.optional);
  field("default", port.default_value);
  field("choices", port.choices);
}

void Fields(Word& word, auto&& field) {
  field("kind", word.kind);
  field("text", word.text);
  field("port", word.port);
  field("items", word.items);
  field("else", word.else_items);
}

void Fields(Container::FileOutput& output, auto&& field) {
  field("port", output.port);
  field("path", output.path);
}

void Fields(Container& container, auto&& field) {
  field("image", container.image);
  field("command", container.command);
  field("args", container.args);
  field("env", container.env);
  field("file_outputs", container.file_outputs);
  field("resources", container.resources);
  field("passthroughs", container.passthroughs);
  field("program_name", container.program_name);
  field("program_path", container.program_path);
}

void Fields(GraphArgument& argument, auto&& field) {
  field("kind", argument.kind);
  field("constant", argument.constant);
  field("text", argument.text);
  field("task", argument.task);
  field("port", argument.port);
  field("operands", argument.operands);
}

void Fields(GraphTask& task, auto&& field) {
  field("name", task.name);
  field("component", task.component);
  field("arguments", task.arguments);
  field("condition", task.condition);
  field("retries", task.retries);
  field("caching", task.caching);
}

void Fields(Implementation& implementation, auto&& field) {
  field("kind", implementation.kind);
  field("container", implementation.container);
  field("tasks", implementation.tasks);
  field("results", implementation.results);
  field("ir", implementation.ir);
  field("on_host", implementation.on_host);
}

void Fields(Component& component, auto&& field) {
  field("name", component.name);
  field("description", component.description);
  field("inputs", component.inputs);
  field("outputs", component.outputs);
  field("implementation", component.implementation);
}

template <typename T>
concept Plain = std::is_scalar_v<T> || std::same_as<T, std::string>;
template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept Nullable = requires(T value) { *value; };

template <typename T>
Tree Write(const T& value) {
  if constexpr (Plain<T>) {
    return value;
  } else if constexpr (std::same_as<T, Json>) {
    return ToTree(value);
  } else if constexpr (Nullable<T>) {
    return value ? Write(*value) : Tree();
  } else if constexpr (kIsList<T>) {
    Tree items = Tree::array();
    for (const auto& item : value) items.push_back(Write(item));
    return items;
  } else if constexpr (Map<T>) {
    Tree entries = Tree::object();
    for (const auto& [key, entry] : value) entries[key] = Write(entry);
    return entries;
  } else {
    T unset;
    Tree defaults;
    Fields(unset, [&](const char* key, const auto& member) {
      defaults[key] = Write(member);
    });
    Tree fields = Tree::object();
    Fields(const_cast<T&>(value), [&](const char* key, const auto& member) {
      Tree field = Write(member);
      if (field != defaults[key]) fields[key] = std::move(field);
    });
    return fields;
  }
}

template <typename T>
void Read(const Tree& tree, T& value) {
  if constexpr (Plain<T>) {
    tree.get_to(value);
  } else if constexpr (std::same_as<T, Json>) {
    value = FromTree(tree);
  } else if constexpr (requires { value.has_value(); }) {
    Read(tree, value.emplace());
  } else if constexpr (Nullable<T>) {
    auto shared =
        std::make_shared<std::remove_const_t<typename T::element_type>>();
    Read(tree, *shared);
    value = std::move(shared);
  } else if constexpr (kIsList<T>) {
    for (const Tree& item : tree) Read(item, value.emplace_back());
  } else if constexpr (Map<T>) {
    for (const auto& [key, entry] : tree.items()) Read(entry, value[key]);
  } else {
    Fields(value, [&](const char* key, auto& member) {
      if (auto found = tree.find(key); found != tree.end()) {
        Read(*found, member);
      }
    });
  }
}

}  // namespace

std::string WriteDefinition(const Component& component) {
  Tree tree = {{"version", kDefinitionVersion}};
  tree.update(Write(component));
  return Dump(tree, 1);
}

std::shared_ptr<const Component> ReadDefinition(std::string_view text) {
  try {
    const Tree tree = Tree::parse(text);
    if (tree.at("version").get<int>() > kDefinitionVersion) return nullptr;
    std::shared_ptr<const Component> component;
    Read(tree, component);
    return component;
  } catch (const Tree::exception&) {
    return nullptr;
  }
}

std::optional<Json> ParseJson(std::string_view text) {
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Tree::parse_event_t, Tree&) {
    too_deep |= depth > kMaxParsedDepth;
    return !too_deep;
  };
  const Tree tree = Tree::parse(text, watch_depth, /*allow_exceptions=*/false);
  if (too_deep || tree.is_discarded()) return std::nullopt;
  return FromTree(tree);
}

}  // namespace internal

// Here and not in json.cc, so that one file pays for the JSON library's header.
std::string Json::ToString() const {
  return internal::Dump(internal::ToTree(*this), -1);
}

}  // namespace penstock

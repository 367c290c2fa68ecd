// Lets a generated class write its component as a constant.
//
//   static constexpr ComponentLiteral kDefinition = {
//       .name = "Echo",
//       .inputs = {{.name = "text", .key = "text", .default_value = "hello"}},
//       .implementation = {.container = {.image = "busybox"}},
//   };
//   static const auto component = MakeComponent(kDefinition);
//
// Each XLiteral has the members of the X in component.h or implementation.h,
// but owns nothing. Initializing a Component itself would compile a constructor
// and a destructor for each string and vector, in every file that includes the
// class. A literal compiles to data, and to no code.

#ifndef PENSTOCK_SDK_GRAPH_DEFINITION_H_
#define PENSTOCK_SDK_GRAPH_DEFINITION_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>

#include "penstock/sdk/component.h"
#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock::internal {

// A string literal. This is not a std::string_view, which measures a constant
// in a loop that exceeds the compilers' limits for a large compiled pipeline.
struct TextLiteral {
  constexpr TextLiteral() = default;
  constexpr TextLiteral(const char* text)
      : data(text), size(__builtin_strlen(text)) {}
  // Text that holds a NUL states its length.
  constexpr TextLiteral(const char* text, size_t length)
      : data(text), size(length) {}

  const char* data = "";
  size_t size = 0;
};

// One entry of a map.
template <typename T>
struct EntryLiteral {
  TextLiteral key;
  T value;
};

// A JSON value, or by default the absence of one. A list or a dict refers to an
// array that is declared before it:
//
//   static constexpr JsonLiteral kLayers[] = {64, 32};
//   static constexpr EntryLiteral<JsonLiteral> kOptions[] = {
//       {"layers", kLayers}, {"rate", 0.1}};
struct JsonLiteral {
  // C++ has no empty arrays, so these stand in for them.
  enum class Empty { kList, kDict };

  constexpr JsonLiteral() = default;
  constexpr JsonLiteral(std::nullptr_t) : present(true) {}
  constexpr JsonLiteral(bool value)
      : present(true), kind(Json::Kind::kBoolean), integer(value) {}
  constexpr JsonLiteral(int value) : JsonLiteral(int64_t{value}) {}
  constexpr JsonLiteral(int64_t value)
      : present(true), kind(Json::Kind::kInteger), integer(value) {}
  constexpr JsonLiteral(double value)
      : present(true), kind(Json::Kind::kDouble), number(value) {}
  constexpr JsonLiteral(const char* value) : JsonLiteral(TextLiteral(value)) {}
  constexpr JsonLiteral(TextLiteral value)
      : present(true), kind(Json::Kind::kString), text(value) {}
  constexpr JsonLiteral(Empty empty)
      : present(true),
        kind(empty == Empty::kList ? Json::Kind::kList : Json::Kind::kDict) {}
  template <size_t N>
  constexpr JsonLiteral(const JsonLiteral (&list)[N])
      : present(true), kind(Json::Kind::kList), items(list), size(N) {}
  template <size_t N>
  constexpr JsonLiteral(const EntryLiteral<JsonLiteral> (&dict)[N])
      : present(true), kind(Json::Kind::kDict), fields(dict), size(N) {}

  bool present = false;
  Json::Kind kind = Json::Kind::kNull;
  int64_t integer = 0;
  double number = 0;
  TextLiteral text;
  const JsonLiteral* items = nullptr;
  const EntryLiteral<JsonLiteral>* fields = nullptr;
  // The number of items or fields.
  size_t size = 0;
};

// Every member below has an initializer, so that -Wextra lets it be left out.

struct DeclaredTypeLiteral;

struct TypeLiteral {
  Type::Kind kind = Type::Kind::kJson;
  Type::Kind item = Type::Kind::kJson;
  TextLiteral name = {};
  TextLiteral version = {};
  const DeclaredTypeLiteral* declared = nullptr;
};

struct PortLiteral {
  TextLiteral name = {};
  TextLiteral key = {};
  TextLiteral description = {};
  TypeLiteral type = {};
  Port::Delivery delivery = Port::Delivery::kValue;
  bool optional = false;
  JsonLiteral default_value = {};
  std::initializer_list<JsonLiteral> choices = {};
};

struct DeclaredTypeLiteral {
  TextLiteral name = {};
  std::initializer_list<TextLiteral> enumerators = {};
  std::initializer_list<PortLiteral> fields = {};
};

struct WordLiteral {
  Word::Kind kind = Word::Kind::kText;
  TextLiteral text = {};
  int port = 0;
  std::initializer_list<WordLiteral> items = {};
  std::initializer_list<WordLiteral> else_items = {};
};

struct FileOutputLiteral {
  int port = 0;
  TextLiteral path = {};
};

struct ContainerLiteral {
  TextLiteral image = {};
  std::initializer_list<WordLiteral> command = {};
  std::initializer_list<WordLiteral> args = {};
  std::initializer_list<EntryLiteral<TextLiteral>> env = {};
  std::initializer_list<FileOutputLiteral> file_outputs = {};
  std::initializer_list<EntryLiteral<TextLiteral>> resources = {};
  std::initializer_list<EntryLiteral<bool>> passthroughs = {};
  TextLiteral program_name = {};
  TextLiteral program_path = {};
};

struct GraphArgumentLiteral {
  GraphArgument::Kind kind = GraphArgument::Kind::kConstant;
  JsonLiteral constant = {};
  TextLiteral text = {};
  int task = 0;
  int port = 0;
  std::initializer_list<GraphArgumentLiteral> operands = {};
};

struct ComponentLiteral;

struct GraphTaskLiteral {
  TextLiteral name = {};
  const ComponentLiteral* component = nullptr;
  std::initializer_list<EntryLiteral<GraphArgumentLiteral>> arguments = {};
  // This is null for a task that always runs.
  const GraphArgumentLiteral* condition = nullptr;
  int retries = 0;
  bool caching = true;
};

struct ImplementationLiteral {
  Implementation::Kind kind = Implementation::Kind::kContainer;
  ContainerLiteral container = {};
  std::initializer_list<GraphTaskLiteral> tasks = {};
  std::initializer_list<GraphArgumentLiteral> results = {};
  TextLiteral ir = {};
  bool on_host = false;
};

struct ComponentLiteral {
  TextLiteral name = {};
  TextLiteral description = {};
  std::initializer_list<PortLiteral> inputs = {};
  std::initializer_list<PortLiteral> outputs = {};
  ImplementationLiteral implementation = {};
};

// Copies `literal` into a component, which does not refer to it afterwards.
std::shared_ptr<const Component> MakeComponent(const ComponentLiteral& literal);
// Does the same for a struct or an enum.
Type MakeType(const DeclaredTypeLiteral& literal);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_DEFINITION_H_

// The structs and enums that a spec declares under `types`, as data, and the
// check of a value against a type.
//
//   std::string fault;
//   std::optional<Json> trial = Conform(port.type, given, port.name, fault);
//   // On failure: "trial.optimizer: 'adm' is not one of sgd, adam"

#ifndef PENSTOCK_SDK_DECLARED_TYPE_H_
#define PENSTOCK_SDK_DECLARED_TYPE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/component.h"
#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock {

// An enum if it has enumerators, and otherwise a struct. No struct holds
// itself. Immutable once shared.
struct DeclaredType {
  std::string name;
  std::vector<std::string> enumerators;
  // A field is described as an input is. Its `name` is its key in a value.
  std::vector<Port> fields;

  // The C++ namespace that a file of types chose, as "::" or "::acme::". It is
  // empty for a type that a component's own spec declares.
  std::string scope;
  // Where it is declared, counting from 1.
  std::string file;
  int line = 0;
  int column = 0;

  bool is_enum() const { return !enumerators.empty(); }
  // Returns null if there is no such field.
  const Port* FindField(std::string_view field) const;
  // Returns the type of a value: a string for an enum, and else a dict.
  Type::Kind kind() const {
    return is_enum() ? Type::Kind::kString : Type::Kind::kDict;
  }

  // Two declarations are one type if they have the same name and the same
  // enumerators, or the same fields with the same defaults.
  bool operator==(const DeclaredType& other) const;
};

// Returns `value` as a parameter of `type` holds it. A field that is missing or
// null gets its default, or is left out if it is optional, and numbers become
// integers or doubles as the type says. If the value does not fit, this returns
// nothing, and sets `fault` to a path that starts with `name`, and the cause.
std::optional<Json> Conform(const Type& type, const Json& value,
                            std::string_view name, std::string& fault);

namespace internal {

// Says that the struct has no such field, and which one may have been meant.
std::string NoSuchField(const DeclaredType& type, const std::string& field);

}  // namespace internal
}  // namespace penstock

#endif  // PENSTOCK_SDK_DECLARED_TYPE_H_

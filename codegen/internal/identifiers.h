// The C++ names of a component and its ports.

#ifndef PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_
#define PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen::internal {

// The class is named in CamelCase. Its members are in snake case, so they
// cannot collide with the CamelCase names that the class itself declares.
struct Identifiers {
  std::string type;
  // The members' names, in the order of the component's ports.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// If two ports would get the same name, this adds an error at their places in
// `file`.
Identifiers ChooseIdentifiers(const Component& component,
                              const std::string& file,
                              Diagnostics& diagnostics);

// Returns the member's name for a port or a field.
std::string MemberName(std::string_view name);
// Does so for each, and reports those that collide. `side` is such as "inputs".
std::vector<std::string> MemberNames(const std::vector<Port>& ports,
                                     std::string_view side,
                                     const std::string& file,
                                     Diagnostics& diagnostics);

// Returns the letters and digits of `name` in CamelCase, which may be empty.
std::string CamelCase(std::string_view name);

// Whether `name` can follow the keyword `namespace`.
bool IsNamespace(std::string_view name);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_

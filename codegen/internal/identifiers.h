// The C++ names of a component and its ports.

#ifndef PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_
#define PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen::internal {

// Members are in snake case, so none can meet a CamelCase name of the API.
struct Identifiers {
  std::string type;
  // One for each port.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// Adds an error in `file` for ports that would get one name.
Identifiers ChooseIdentifiers(const Component& component,
                              const std::string& file,
                              Diagnostics& diagnostics);

// Whether `name` can follow the keyword `namespace`.
bool IsNamespace(std::string_view name);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_IDENTIFIERS_H_

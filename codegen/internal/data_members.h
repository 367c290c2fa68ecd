// A component's ports as members of plain structs, for bodies and for stubs.

#ifndef PENSTOCK_CODEGEN_INTERNAL_DATA_MEMBERS_H_
#define PENSTOCK_CODEGEN_INTERNAL_DATA_MEMBERS_H_

#include <string>

#include "penstock/codegen/internal/printers.h"
#include "penstock/sdk/types.h"

namespace penstock::codegen::internal {

// The C++ type of an input, or of an output that is a parameter.
std::string DataType(const Type& type);

// Declares the member for an input or a field, with its default.
std::string InputMember(const Port& port, const std::string& name);

// The declarations of the members, as whole lines of code.
struct DataMembers {
  std::string inputs;
  std::string outputs;
  // The #include of the JSON library, or empty if no member needs it.
  std::string include;
};

DataMembers PrintDataMembers(const Subject& subject, int indent);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_DATA_MEMBERS_H_

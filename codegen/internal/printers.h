// The text of each generated file, below its opening comment.

#ifndef PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_
#define PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_

#include <string>

#include "penstock/codegen/internal/identifiers.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen::internal {

struct Subject {
  const Component& component;
  Identifiers names;
  std::string name_space;

  // `declarations`, inside the namespace if there is one.
  std::string InNamespace(const std::string& declarations) const {
    if (name_space.empty()) return declarations;
    return "namespace " + name_space + " {\n\n" + declarations +
           "\n}  // namespace " + name_space + "\n";
  }
};

// The task class.
std::string PrintBinding(const Subject& subject);

// The declaration of a body in C++, and the main() that calls it.
std::string PrintBodyHeader(const Subject& subject);
std::string PrintMain(const Subject& subject, const std::string& body_header);

// What tests need to stub the task class. `stem` is how its header is included,
// without ".h".
std::string PrintStubHeader(const Subject& subject, const std::string& stem);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_

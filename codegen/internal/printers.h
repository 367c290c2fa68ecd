// The text of each generated file, below its opening comment.

#ifndef PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_
#define PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_

#include <string>

#include "penstock/codegen/internal/cpp_text.h"
#include "penstock/codegen/internal/identifiers.h"
#include "penstock/sdk/component.h"

namespace penstock::codegen::internal {

// The component that is being printed, with the C++ names chosen for it.
struct Subject {
  const Component& component;
  Identifiers names;
  std::string name_space;

  std::string InNamespace(const std::string& declarations) const {
    return internal::InNamespace(name_space, declarations);
  }
};

// The type of a port or a field in a pipeline, and the comment above it.
std::string ValueType(const Type& type);
std::string PortComment(const Port& port, int indent);

// Prints STEM.h, which has the class that a pipeline adds as a task.
std::string PrintBinding(const Subject& subject);

// Prints statements for a function's body, `indent` spaces in. The last one
// declares `kDefinition`, which is `component` as a ComponentLiteral.
std::string PrintDefinition(const Component& component, int indent);
// Does the same for a struct or an enum, as a DeclaredTypeLiteral.
std::string PrintDefinition(const DeclaredType& type, int indent);

// For a component whose body is in C++, these print STEM.body.h, which declares
// the body's function, and STEM.main.cc, which calls it.
std::string PrintBodyHeader(const Subject& subject);
std::string PrintMain(const Subject& subject, const std::string& body_header);
// Prints the part of STEM.main.cc that declares `kProgram`, a ProgramSpec.
std::string PrintProgramSpec(const Component& component);

// Prints STEM.stub.h, which lets a test replace the component by a function.
// `stem` is the path by which STEM.h is included, without ".h".
std::string PrintStubHeader(const Subject& subject, const std::string& stem);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_PRINTERS_H_

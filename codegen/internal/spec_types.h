// The C++ of the structs and enums that specs declare.
//
// A struct has two forms. `Trial` is for pipelines, and its members may be
// run-time values. `TrialData` is for bodies and stubs, and its members are
// plain. An enum is the same in both.
//
// Each header has all the types that it uses, each inside a guard that is named
// after its definition. So headers that share a type need not include a common
// one, and two definitions that differ do not compile together.

#ifndef PENSTOCK_CODEGEN_INTERNAL_SPEC_TYPES_H_
#define PENSTOCK_CODEGEN_INTERNAL_SPEC_TYPES_H_

#include <string>
#include <vector>

#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/sdk/component.h"
#include "penstock/sdk/declared_type.h"

namespace penstock::codegen::internal {

// Each type comes after those that it holds.
using SpecTypes = std::vector<const DeclaredType*>;

// Gives the types of the component's own spec the scope of `name_space`.
Component WithScopedTypes(Component component, const std::string& name_space);

// These return the types, and the types inside them. The result points into the
// argument.
SpecTypes TypesIn(const std::vector<Type>& types);
SpecTypes TypesIn(const Component& component);

// Reports names that C++ cannot have or tell apart. `taken` has the qualified
// names that the same headers declare for a component.
void CheckTypeNames(const SpecTypes& types, std::vector<std::string> taken,
                    Diagnostics& diagnostics);

// The qualified names of a type's two forms, and of an enum's value.
std::string PipelineName(const DeclaredType& type);
std::string DataName(const DeclaredType& type);
std::string EnumeratorName(const DeclaredType& type, const std::string& value);

// These return whole lines for the global namespace, with a blank one after
// them, or nothing if there are no types.
std::string PrintPipelineTypes(const SpecTypes& types);
std::string PrintDataTypes(const SpecTypes& types);

}  // namespace penstock::codegen::internal

#endif  // PENSTOCK_CODEGEN_INTERNAL_SPEC_TYPES_H_

// Names the function of a penstock_analysis rule. It has one of two forms:
//
//   void Preprocess(Inputs& in, Outputs& out);
//   absl::Status Preprocess(const Context& context, Inputs& in, Outputs& out);
//
//   PENSTOCK_ANALYSIS(Preprocess);
//
// Finding the columns for a Context costs one more scan of each CSV file,
// cached or not. In a sharded fit it is one more loop, which fails if the
// rule's `max_phases` is too low.

#ifndef PENSTOCK_COMPONENTS_ANALYSIS_FUNCTION_H_
#define PENSTOCK_COMPONENTS_ANALYSIS_FUNCTION_H_

#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// What a function can adapt to.
struct Context {
  // As ColumnsOf() gives them for the first file, each with a type that fits
  // all files.
  std::vector<Field> columns;
  // The component's input of this name: any text, such as JSON.
  std::string setting;
};

namespace internal {

using PlainFunction = void (*)(Inputs&, Outputs&);
using AdaptiveFunction = absl::Status (*)(const Context&, Inputs&, Outputs&);
using UserFunction = std::variant<PlainFunction, AdaptiveFunction>;

}  // namespace internal
}  // namespace penstock::analysis

// PENSTOCK_ANALYSIS defines it. The linker shows its name if that is missing.
penstock::analysis::internal::UserFunction
FunctionNamedInPenstockAnalysisMacro();

// Use it once, outside any namespace.
#define PENSTOCK_ANALYSIS(function)            \
  ::penstock::analysis::internal::UserFunction \
  FunctionNamedInPenstockAnalysisMacro() {     \
    return function;                           \
  }                                            \
  static_assert(true)

#endif  // PENSTOCK_COMPONENTS_ANALYSIS_FUNCTION_H_

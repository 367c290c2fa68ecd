// Writes conditions in the Common Expression Language.

#ifndef PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_
#define PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_

#include <string>

#include "penstock/compiler/passes/resolve/resolver.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// The text of `condition`. Its operands become inputs of `use.step`.
std::string WriteCondition(const PipelinePlan& plan, Resolver& resolver,
                           const ExprPtr& condition, const Use& use);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_

// Writes conditions in the Common Expression Language.

#ifndef PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_
#define PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_

#include <set>
#include <string>

#include "penstock/compiler/passes/resolve/resolver.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// A test, and the Boolean channels that are sure to be true after it.
struct WrittenCondition {
  std::string text;
  std::set<ChannelId> if_true = {};
  std::set<ChannelId> if_false = {};
};

// Writes `condition`, which counts only where the channels `known` are true.
// Its operands become inputs of `use.step`, and get their `known_true_at`.
WrittenCondition WriteCondition(PipelinePlan& plan, Resolver& resolver,
                                const ExprPtr& condition, const Use& use,
                                const std::set<ChannelId>& known = {});

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_RESOLVE_CONDITIONS_H_

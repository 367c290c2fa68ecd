// What the IR and a cluster can and cannot do with a constant.

#ifndef PENSTOCK_COMPILER_PLAN_CONSTANTS_H_
#define PENSTOCK_COMPILER_PLAN_CONSTANTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Protobuf's readers refuse much more.
inline constexpr int kMaxConstantDepth = 24;

// Reports a constant that the IR cannot hold, or that a cluster would change.
void CheckConstant(const Plan& plan, const Json& constant, Site site);

// A Kubernetes quantity: in cores, or in bytes. Nothing if it is ill-formed.
std::optional<double> ParseCpu(std::string_view text);
std::optional<double> ParseBytes(std::string_view text);

// What a v1 `cond` makes of a value. Nothing if it is no word for true or
// false.
std::optional<bool> TruthOf(const Json& constant);

// For a message, such as 'red', 3 or [1,2].
std::string DescribeConstant(const Json& constant);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_CONSTANTS_H_

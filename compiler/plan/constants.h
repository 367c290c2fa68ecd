// What the IR and a cluster can and cannot do with a constant.

#ifndef PENSTOCK_COMPILER_PLAN_CONSTANTS_H_
#define PENSTOCK_COMPILER_PLAN_CONSTANTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Protobuf's readers refuse a constant that nests much deeper than this.
inline constexpr int kMaxConstantDepth = 24;

// Reports a constant that the IR cannot hold, or that a cluster would change.
void CheckConstant(const PipelinePlan& plan, const Json& constant, Site site);

// Reports text that is not UTF-8, which no file of IR can hold. `what` names
// the text, such as "the description".
void CheckUtf8(const PipelinePlan& plan, std::string_view what,
               std::string_view text, Site site);

// Whether a cluster lets a parameter of the type `given` into an input of the
// type `wanted`. It tells types apart only by their JSON kind, and turns
// anything into a string.
bool ClusterAccepts(const Type& wanted, const Type& given);

// These return the cores or the bytes that a Kubernetes quantity stands for, or
// nothing if it is ill-formed.
std::optional<double> ParseCpu(std::string_view text);
std::optional<double> ParseBytes(std::string_view text);

// Returns whether the `cond` of a v1 spec takes the value as true, or nothing
// if the value is no word for true or false.
std::optional<bool> TruthOf(const Json& constant);

// Shows a constant in a message, such as 'red', 3 or '[1,2]'.
std::string DescribeConstant(const Json& constant);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_CONSTANTS_H_

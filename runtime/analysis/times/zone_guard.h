// Keeps a function from shifting a time unseen.
//
// With no zone given, in.Time("t") takes "2024-07-01 09:00" as UTC, so that
// Hour(t) is 9. But Hour(t, "Europe/Berlin") would be 11, which is wrong if the
// text came from a clock in Berlin. And Hour(t) of "2024-07-01 09:00+02:00"
// would be 7. So the readers are told to refuse such values.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_GUARD_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_GUARD_H_

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/times/zone.h"

namespace penstock::analysis::internal {

// Returns the different zones that were given for the inputs and the calls of
// ToTime() from which the times of `node` come.
std::vector<Zone> GivenZones(const NodePtr& node);

// Replaces each of `roots` by a graph whose readers refuse what they must. It
// fails if one column is read as a time in two ways.
absl::Status GuardZones(std::span<NodePtr* const> roots);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_ZONE_GUARD_H_

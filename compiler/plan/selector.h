// The CEL expression by which a step gets a part of a channel's value.

#ifndef PENSTOCK_COMPILER_PLAN_SELECTOR_H_
#define PENSTOCK_COMPILER_PLAN_SELECTOR_H_

#include <string>

#include "penstock/compiler/plan/plan.h"
#include "penstock/sdk/json.h"

namespace penstock::internal {

// Narrows `binding` to its field `name`. Unless `fallback` is null, it stands
// in for a field that is missing or null.
void SelectField(const std::string& name, const Json& fallback,
                 Binding& binding);

// Makes `binding` tell whether it has the field `name`, and that is not null.
void SelectPresence(const std::string& name, Binding& binding);

// Returns the selector, which is empty for a whole value. A cluster fails on a
// missing key and on a null, so a field that has a fallback is tested first.
// With V for parseJson(string_value), `layers` with the default 2 gives
//
//   !("layers" in V) || V["layers"] == null ? parseJson('2') : V["layers"]
std::string SelectorOf(const Binding& binding);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_SELECTOR_H_

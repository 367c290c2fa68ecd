// Tells which input lacked the key or the index that a body asked for.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_LOCATE_H_
#define PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_LOCATE_H_

#include <string>

#include "nlohmann/json_fwd.hpp"
#include "penstock/runtime/component/checked_json/missing_part.h"

namespace penstock::internal {

// Returns a message such as "input 'config' at ["solver"] has no key 'rate'; it
// is empty". `inputs` has the task's parameters by name. They are searched by
// content, so a body's copy of an input is found too. If there is no such part,
// or more than one, the message names no input.
std::string Locate(const MissingPart& error, const nlohmann::json& inputs);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_LOCATE_H_

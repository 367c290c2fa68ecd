// A component as the text that a generated class carries. One string literal
// compiles far faster than the equivalent initializers.

#ifndef PENSTOCK_SDK_GRAPH_DEFINITION_H_
#define PENSTOCK_SDK_GRAPH_DEFINITION_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "penstock/sdk/component.h"
#include "penstock/sdk/json.h"

namespace penstock::internal {

// Projects may keep generated headers, so every version stays readable.
inline constexpr int kDefinitionVersion = 1;

// Indented JSON, without the places of ports and the fields that are unset.
std::string WriteDefinition(const Component& component);

// Null if `text` is damaged or comes from a later version.
std::shared_ptr<const Component> ReadDefinition(std::string_view text);

// Nothing if `text` is not JSON, or is nested more than `kMaxParsedDepth` deep.
inline constexpr int kMaxParsedDepth = 100;
std::optional<Json> ParseJson(std::string_view text);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_DEFINITION_H_

// Reads JSON text into a Json. Json::ToString() goes the other way.

#ifndef PENSTOCK_SDK_GRAPH_JSON_TEXT_H_
#define PENSTOCK_SDK_GRAPH_JSON_TEXT_H_

#include <optional>
#include <string_view>

#include "penstock/sdk/json.h"

namespace penstock::internal {

inline constexpr int kMaxParsedDepth = 100;

// Gives nothing if `text` is not JSON, or if its lists and objects are nested
// more than `kMaxParsedDepth` deep.
std::optional<Json> ParseJson(std::string_view text);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_GRAPH_JSON_TEXT_H_

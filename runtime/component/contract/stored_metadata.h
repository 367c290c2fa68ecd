// Undoes what a cluster's metadata store does to an artifact's metadata, so
// that a body reads there what it reads in a local run. A producer that writes
//
//   {"tags": ["a"], "best": true}
//
// adds "penstock_exact": ["best"] on a cluster. Its consumer is then given
//
//   {"tags": {"list": ["a"]}, "best": 1, "penstock_exact": {"list": ["best"]},
//    "display_name": "model", "store_session_info": "..."}
//
// and turns that into the first form again.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_STORED_METADATA_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_STORED_METADATA_H_

#include <string_view>

#include "nlohmann/json_fwd.hpp"

namespace penstock::internal {

// Whether the key is Penstock's own. A body never sees those.
inline bool IsOwnMetadataKey(std::string_view key) {
  return key.starts_with("penstock_");
}

// Adds to `metadata`, an object, what a reader could not otherwise restore.
void PrepareForStore(nlohmann::json& metadata);

// Restores `metadata`, an object that the store gave for the artifact at `uri`.
void RestoreFromStore(std::string_view uri, nlohmann::json& metadata);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_STORED_METADATA_H_

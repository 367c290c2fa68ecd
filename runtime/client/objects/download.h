// Copies an artifact from an object store to this machine.

#ifndef PENSTOCK_RUNTIME_CLIENT_OBJECTS_DOWNLOAD_H_
#define PENSTOCK_RUNTIME_CLIENT_OBJECTS_DOWNLOAD_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/objects/object_store.h"

namespace penstock::client {

// Returns the object `uri`, which has no name, or else the objects under `uri`.
// Gives kNotFound if the store has neither.
absl::StatusOr<std::vector<Object>> ObjectsAt(ObjectStore& store,
                                              std::string_view uri);

// Writes the object `uri` as the file `path`, or else the objects under `uri`
// into the folder `path`. Each file appears whole or not at all, and none
// outside `path`. Gives kNotFound if the store has neither.
absl::Status Download(ObjectStore& store, std::string_view uri,
                      const std::string& path);

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_OBJECTS_DOWNLOAD_H_

// Writes the files of TensorBoard's embedding projector, which uses no events.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROJECTOR_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROJECTOR_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "penstock/runtime/tensorboard/content.h"

namespace penstock::tensorboard::internal {

// Adds the embedding "<tag>:<step>" to the run in `directory`, or replaces it.
// Safe between threads and between processes.
absl::Status WriteEmbedding(const std::string& directory, std::string_view tag,
                            int64_t step, const Points& points);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_PROJECTOR_H_

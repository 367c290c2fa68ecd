// Gives a C++ component its checkpoint folder on a cluster, where nothing else
// does. compiler/ir/checkpoints.h describes the inputs that this reads.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_OWN_CHECKPOINT_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_OWN_CHECKPOINT_H_

#include <string>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"

namespace penstock::internal {

// If the ExecutorInput `input` asks for a checkpoint folder, creates the task's
// own, and puts its path into `input` and `folder`. A local run has chosen the
// folder already, so nothing changes there.
absl::Status OpenOwnCheckpoint(nlohmann::json& input, std::string& folder);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_OWN_CHECKPOINT_H_

// The input by which a component gets its checkpoint folder. It has the form
// that compiler/ir/checkpoints.h describes, so it survives being compiled alone
// and loaded again.

#ifndef PENSTOCK_COMPILER_SPEC_CHECKPOINT_PORT_H_
#define PENSTOCK_COMPILER_SPEC_CHECKPOINT_PORT_H_

#include <string>

#include "penstock/compiler/ir/checkpoints.h"
#include "penstock/sdk/component.h"

namespace penstock::internal {

// The name of its type in a spec.
inline constexpr char kCheckpointType[] = "Checkpoint";

inline bool IsCheckpoint(const Port& input) {
  return input.default_value == Json(ir::kCheckpointStem);
}

inline void MakeCheckpoint(Port& input) {
  input.type = TypeOf<std::string>();
  input.optional = true;
  input.default_value = Json(ir::kCheckpointStem);
}

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_SPEC_CHECKPOINT_PORT_H_

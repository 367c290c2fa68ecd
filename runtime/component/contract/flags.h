// The flags of a C++ component's program.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_

namespace penstock::internal {

// The IR has this one, and its value is the JSON itself.
inline constexpr char kExecutorInputFlag[] = "--executor-input";
// A local run uses this one when the JSON is too long for an argument.
inline constexpr char kExecutorInputFileFlag[] = "--executor-input-file";

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_

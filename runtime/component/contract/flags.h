// The flags of a C++ component's program.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_

namespace penstock::internal {

// The IR has this one, and its value is the JSON itself.
inline constexpr char kExecutorInputFlag[] = "--executor-input";
// A local run uses this one when the JSON is too long for an argument.
inline constexpr char kExecutorInputFileFlag[] = "--executor-input-file";

// Its value is COUNT,INITIAL_SECONDS,FACTOR,LIMIT_SECONDS. The first pod of a
// task then makes the retries itself, for a cluster that retries no failure.
inline constexpr char kRetryFlag[] = "--retry";
// Its value is OUTPUT=PARAMETER, and it may be repeated. After the body has
// succeeded, the string output PARAMETER gets the URI of the artifact OUTPUT.
inline constexpr char kWriteUriFlag[] = "--write-uri";

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_FLAGS_H_

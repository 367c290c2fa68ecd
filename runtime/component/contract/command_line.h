// The command line of a C++ component's program.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_COMMAND_LINE_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_COMMAND_LINE_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/component/contract/attempts.h"

namespace penstock::internal {

struct CommandLine {
  // The ExecutorInput. It has a string at outputs.outputFile.
  nlohmann::json input;
  std::optional<RetryPlan> retry;
  // For a task that may fail, the output parameters that it gives if it does.
  std::optional<nlohmann::json> placeholders;
  // If there is either of those, the command line without their flags.
  std::vector<std::string> one_attempt;
  // From an output parameter to the output artifact whose URI it gets.
  std::map<std::string, std::string> uri_parameters;
};

// Reads the flags of flags.h, and sets the variable of each `--env NAME=VALUE`.
absl::Status ParseCommandLine(int argc, const char* const* argv,
                              CommandLine& line);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_COMMAND_LINE_H_

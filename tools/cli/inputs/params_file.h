// Reads the file of `--params`: a YAML or JSON map from inputs to values.

#ifndef PENSTOCK_TOOLS_CLI_INPUTS_PARAMS_FILE_H_
#define PENSTOCK_TOOLS_CLI_INPUTS_PARAMS_FILE_H_

#include <string>
#include <vector>

#include "nlohmann/json.hpp"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/tools/cli/inputs/pipeline_inputs.h"

namespace penstock::cli {

struct FileParam {
  // The input's name, as the IR has it.
  std::string name;
  // It is null if the file leaves the input unset.
  nlohmann::json value;
  Location place;
};

// The type of each input decides what its text means. This adds an error for
// each fault but a missing field, which the command line may still give.
std::vector<FileParam> ReadParamsFile(const std::string& file,
                                      const PipelineInputs& inputs,
                                      Diagnostics& diagnostics);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_INPUTS_PARAMS_FILE_H_

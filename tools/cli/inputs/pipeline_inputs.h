// What a pipeline takes, and how text becomes a value of one of its types.

#ifndef PENSTOCK_TOOLS_CLI_INPUTS_PIPELINE_INPUTS_H_
#define PENSTOCK_TOOLS_CLI_INPUTS_PIPELINE_INPUTS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/component.h"
#include "penstock/sdk/types.h"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

// A parameter or an artifact of a run, or a field of a struct.
struct PipelineInput {
  Type type;
  std::string description;
  bool is_required = false;
  // It is null if there is none.
  nlohmann::json default_value;
  // If there are any, the only values allowed.
  std::vector<nlohmann::json> choices;
};
using PipelineInputs = std::map<std::string, PipelineInput>;

absl::StatusOr<PipelineInputs> InputsOf(const ir::Document& document);

PipelineInput DescribeField(const Port& field);

// Returns the input that a user means by `typed`, or null.
const PipelineInputs::value_type* FindInput(const PipelineInputs& inputs,
                                            const std::string& typed);

// Says that there is no such input, and which one may have been meant.
std::string NoSuchInput(const PipelineInputs& inputs, const std::string& typed);

// Reads `text` as `type` says, where a list or a dict is JSON. If the type is
// unknown, the text is a number, `true`, `false` or `null` if it looks like
// one, and otherwise a string: `no` and `007` are. An error reads on from the
// name of the value, as in "must be an integer, not 'two'".
absl::StatusOr<nlohmann::json> ReadAs(const Type& type,
                                      const std::string& text);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_INPUTS_PIPELINE_INPUTS_H_

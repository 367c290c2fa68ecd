// The flags `--params FILE` and `--param NAME=VALUE`, and how they combine.

#ifndef PENSTOCK_TOOLS_CLI_INPUTS_INPUT_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_INPUTS_INPUT_FLAGS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::ir {
struct Document;
}  // namespace penstock::ir

namespace penstock::cli {

// Whole inputs by name, as runner::RunOptions takes them.
using InputTexts = std::vector<std::pair<std::string, std::string>>;

struct InputFlags {
  std::vector<std::string> files;
  std::vector<std::string> params;

  // Adds the two flags, which this object must outlive.
  void AddTo(std::vector<Flag>& flags);

  // Fails for a mistake of usage.
  absl::Status Check() const;

  bool empty() const { return files.empty() && params.empty(); }

  // Returns each input that the flags set, once. The files apply in their
  // order, and then the params in theirs. A field is set in the input's value
  // so far, or else in that of `earlier`, or else in its default. Whole values
  // from the command line are passed on unchecked.
  InputTexts Resolve(const ir::Document& document, const InputTexts& earlier,
                     Diagnostics& diagnostics) const;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_INPUTS_INPUT_FLAGS_H_

// From a spec's file to generated files: `penstock generate`, and the action of
// the Bazel rule.

#ifndef PENSTOCK_CODEGEN_GENERATE_COMMAND_H_
#define PENSTOCK_CODEGEN_GENERATE_COMMAND_H_

#include <optional>
#include <string>

#include "penstock/codegen/generate.h"
#include "penstock/compiler/spec/load.h"

namespace penstock::codegen {

struct GenerateFlags {
  std::string file;
  // The folder to write in.
  std::string out;
  LoadOptions load;
  GenerateOptions generate;
  // For the Bazel rule: whether it has `srcs`, which the spec must agree with.
  std::optional<bool> has_srcs;
};

// Prints diagnostics on standard error, and returns the exit status.
int GenerateCommand(const GenerateFlags& flags);

}  // namespace penstock::codegen

#endif  // PENSTOCK_CODEGEN_GENERATE_COMMAND_H_

// Reads a spec's file and writes the generated files. Both `penstock generate`
// and the Bazel rule run this.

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
  // The Bazel rule sets this to whether it has `srcs`. A spec must have an
  // `implementation` exactly when the rule has none.
  std::optional<bool> has_srcs;
  // The Bazel rules set this. Otherwise the file shows which it is.
  std::optional<bool> is_types_file;
  // If not empty, where to write a Makefile rule that lists the files read.
  std::string depfile;
};

// Prints diagnostics on standard error, and returns the exit status.
int GenerateCommand(const GenerateFlags& flags);

}  // namespace penstock::codegen

#endif  // PENSTOCK_CODEGEN_GENERATE_COMMAND_H_

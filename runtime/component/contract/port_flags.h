// Turns the flags that a person gives a component's program into the
// ExecutorInput that a pipeline would give it.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PORT_FLAGS_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PORT_FLAGS_H_

#include <map>
#include <string>
#include <vector>

#include "penstock/runtime/component/contract/program.h"

namespace penstock::internal {

struct TypedFlags {
  bool asks_for_help = false;
  // The values of each flag, in the order in which they were typed.
  std::map<const PortFlag*, std::vector<std::string>> values;
  std::vector<std::string> faults;
};

// Takes `--name VALUE` and `--name=VALUE`, with '-' or '_' within a name. A
// Boolean flag without a value is true.
TypedFlags SplitFlags(const ProgramSpec& spec,
                      const std::vector<std::string>& words);

struct HandRun {
  std::string executor_input;
  // Where the executor records the outputs.
  std::string output_file;
  // The checkpoint folder, if no flag chose one.
  std::string own_checkpoint;
  // The files that flags chose for output parameters, by their keys.
  std::map<std::string, std::string> value_files;
  // If there are any, the body must not run.
  std::vector<std::string> faults;
};

// Outputs that have no flag go in `folder`. Creates the checkpoint folder.
HandRun PlanHandRun(const ProgramSpec& spec, const TypedFlags& typed,
                    const std::string& folder);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PORT_FLAGS_H_

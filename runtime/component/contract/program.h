// The entry of a C++ component's program, which a pipeline or a person starts.
// Only generated code uses it.
//
//   train_program --executor-input JSON      As a task of a pipeline.
//   train_program --data a.csv --rate 0.1    By hand.
//   train_program --help
//
// Flags that are typed by hand become an ExecutorInput, so the body gets its
// values, and has its results checked, in the same way as in a pipeline.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PROGRAM_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PROGRAM_H_

#include <initializer_list>

namespace penstock::internal {

// The flag that stands for one port.
struct PortFlag {
  // What the flag's value is.
  enum Kind {
    kText,
    kBoolean,
    kJson,  // A number, a list, a dict or a struct.
    kPath,
    kPaths,
    kCheckpoint,
    kOutputPath,
    kOutputValue,  // A file that gets the value.
  };

  // The flag without its two dashes, and the port's name in the IR.
  const char* name = "";
  const char* key = "";
  Kind kind = kText;
  // The port's type, in the words of a spec. For an artifact, its schema.
  const char* type = "";
  bool is_required = false;
  // A JSON list of the only values that are allowed, or null.
  const char* choices = nullptr;
};

struct ProgramSpec {
  // What --help prints below the line of usage.
  const char* help = "";
  std::initializer_list<PortFlag> flags = {};
};

// Calls `run_task` with a command line that Executor takes, and returns the
// program's exit status, which is 2 after a mistake in the flags.
int ProgramMain(const ProgramSpec& spec, int argc, const char* const* argv,
                int (*run_task)(int argc, const char* const* argv));

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_PROGRAM_H_

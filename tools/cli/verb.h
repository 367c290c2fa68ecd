// A program's command line, as data. Only verb.cc includes the parser, whose
// header is slow to compile.

#ifndef PENSTOCK_TOOLS_CLI_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERB_H_

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace penstock::cli {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadUsage = 2;

struct Flag {
  // Stores a value of another type. Its failure is a mistake of usage.
  using Parser = std::function<absl::Status(const std::string&)>;

  // The flag's names, such as "-o,--output", or a bare "FILE" for a positional
  // argument.
  std::string names;
  // What the help calls its value, such as "DIR".
  std::string value_name;
  std::string help;
  // What the verb's `run` owns. A vector or a map takes the flag many times; a
  // map takes NAME=VALUE. An int is never negative. A Parser gets the value.
  std::variant<bool*, int*, std::string*, std::vector<std::string>*,
               std::map<std::string, std::string>*, Parser>
      target;
  bool required = false;
  // If this is not empty, a string flag takes only these values.
  std::vector<std::string> choices;
};

struct Verb {
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  // Does the verb's work and returns the exit status. A verb that has verbs of
  // its own leaves it empty.
  std::function<int()> run;
  std::vector<Verb> verbs;
  // The one of `verbs` that is meant if the command line names none.
  std::string default_verb;
  // If this is set, the verb starts the program of that name beside this one,
  // with all the arguments after the verb, unless the first of them is one of
  // `verbs`.
  std::string program;
  // If this is set, it prints the rest of the verb's help and returns the exit
  // status. The flags that came with --help have been stored by then.
  std::function<int()> more_help;
};

// Parses the command line and runs the verb that it names, in the folder where
// the user typed it. Returns the exit status.
int RunProgram(const Verb& program, int argc, const char* const* argv);

// Returns the whole path of `program`, which is absolute or relative to this
// one's folder.
std::string PathBeside(const std::string& program);

// Becomes the program at PathBeside(program). `argv` ends with null. Returns
// the exit status only if it fails.
int HandOver(const std::string& program, const char* const* argv);

// Prints a failure on standard error, and returns the exit status.
int ExitStatus(const absl::Status& status);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERB_H_

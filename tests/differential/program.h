// A pipeline as a syntax tree, which knows nothing of the SDK or the IR.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_PROGRAM_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_PROGRAM_H_

#include <set>
#include <string>
#include <vector>

#include "nlohmann/json.hpp"

namespace penstock::differential {

using Data = nlohmann::json;

// The type of a value.
enum class Sort {
  kText,
  kInteger,
  kReal,
  kFlag,
  kRecord,  // {"label": text, "n": integer, "tags": texts}
  kFile,
  kOpen,  // A v1 port with no type.
  kTexts,
  kCollected,  // Texts straight from a loop, which an outer loop flattens.
  kIntegers,
  kRecords,
  kFiles,
  kTable,  // A list of lists of texts.
  kStatus,
  kTrial,  // The struct of trial.yaml.
  kTrials,
};

struct Variable {
  int id = 0;
  Sort sort = Sort::kText;
};

struct Term {
  // "constant", "variable", "field", "convert", "text", "list", "record",
  // "status", "succeeded", or an operator of conditions such as "<" or "&&".
  std::string op;
  Sort sort = Sort::kFlag;
  // The constant, the field's name, or the id of the variable or the task.
  Data value;
  std::vector<Term> parts;
};

struct Statement;

struct Block {
  std::vector<Statement> statements;
  std::vector<Term> results;
};

struct Statement {
  enum class Kind {
    // Gives its first argument back. Text comes back as "ID(text)", in a file
    // if the result is one, and with a newline if it is open.
    kTask,
    kImport,  // The argument is a URI. The file holds its own name.
    kIf,      // The arguments are tests. One body more is the Else.
    // The argument has the items, or their count. A second parameter is the
    // index.
    kLoop,
    // The arguments are the start, and a last parameter is the round's number.
    kRepeat,
    kExit,      // The second body holds only the exit task.
    kGroup,     //
    kPipeline,  // An argument for each parameter. Its body sees nothing else.
  };

  Kind kind = Kind::kTask;
  // Statements and variables share one range of ids.
  int id = 0;
  std::vector<Term> arguments;
  std::vector<Variable> parameters;
  std::vector<Block> bodies;
  std::vector<Variable> results;
  std::vector<int> after;
  // The test of a kRepeat, in which its results are those of the latest round.
  Term until;
  int at_most = 0;
  // How many iterations of a kLoop must be left.
  int at_least = 0;
  // Whether a task is marked MayFail(). Its second argument is then an integer,
  // and it fails if that is 1: by giving NaN, if its result is a kReal.
  bool may_fail = false;
  // Whether a kIf tests that such a task succeeded.
  bool is_tested = false;
  // For that kIf, the task's result, which its first branch may read.
  int vouched = -1;
  // How many attempts of a task fail.
  int failures = 0;
  int retries = 0;
  // Then the first argument has the default kFallback.
  bool ignores_failure = false;
  // Whether a pipeline's constant arguments are defaults, and left out.
  bool uses_defaults = false;
};

// A kPipeline whose arguments are constants.
using Program = Statement;

inline constexpr char kFallback[] = "fallback";
// Constants lie below the first of these, and indexes below the second.
// kImportPrefix and any such integer name a file.
inline constexpr int kIntegerLimit = 4;
inline constexpr int kIndexLimit = 100;
inline constexpr char kImportPrefix[] = "data-";

// The name of a pipeline's input, and of a task's input or a pipeline's output.
std::string InputName(const Variable& parameter);
std::string PortName(size_t index);

// The ids that a statement and all inside it declare, and those they name.
struct Names {
  std::set<int> declared;
  std::set<int> used;
  // Those of `used` that are of no use if they are missing, or were skipped.
  std::set<int> needed;

  void Add(const Term& term);
  // A result of a scope that is not in `read` names nothing. If `read` is null,
  // all are read.
  void Add(const Statement& statement, const std::set<int>* read = nullptr);
};

bool Overlap(const std::set<int>& a, const std::set<int>& b);

Data ToJson(const Program& program);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_PROGRAM_H_

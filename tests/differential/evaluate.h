// What a program means, by the rules in docs/reference/pipelines.md and
// docs/reference/local-runs.md. It shares no code with the SDK, the compiler or
// the runner.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_EVALUATE_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_EVALUATE_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// A file appears as its content, and a final status as its state.
struct Expectation {
  bool succeeded = true;
  // By port. Null unless it succeeded with outputs.
  Data outputs;
  // From a task's id and the indexes of its loops, such as "12[0][2]", to its
  // arguments by port, "attempts" and "succeeded".
  std::map<std::string, Data> tasks;
  // The first task of each pair ends before the second starts.
  std::vector<std::pair<std::string, std::string>> order;
};

Expectation Evaluate(const Program& program);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_EVALUATE_H_

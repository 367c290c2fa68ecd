// Runs IR with real processes, and compares the run with what a program means.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_

#include <map>
#include <string>

#include "penstock/tests/differential/evaluate.h"
#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// Makes `folder` the working directory, with the files that programs import.
void EnterScratchFolder(const std::string& folder);

// What a run did, with the program's own tasks keyed like Expectation::tasks.
struct Observation {
  bool succeeded = false;
  // Why it failed, if it did.
  std::string message;
  Data outputs;
  std::map<std::string, Data> tasks;
  // When each task started and ended, on a clock that counts events.
  std::map<std::string, int> starts;
  std::map<std::string, int> ends;
};

// Both give a line for each difference, and nothing if there is none.
std::string Differences(Expectation expected, Observation seen);
std::string Compare(const Program& program, const std::string& ir_yaml);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_

// Starts a program from a test, as a user would.

#ifndef PENSTOCK_TESTS_INTEGRATION_PROGRAM_PROGRAM_H_
#define PENSTOCK_TESTS_INTEGRATION_PROGRAM_PROGRAM_H_

#include <string>
#include <vector>

namespace penstock::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs it in the test's scratch folder and waits. `program` is from Runfile.
Outcome RunProgram(const std::string& program,
                   const std::vector<std::string>& arguments);

// The absolute path of one of the test's `data`, given as from the workspace.
std::string Runfile(const std::string& path);

// Empty if there is no such file.
std::string Contents(const std::string& path);

// The rest of the line that starts with "NAME: ", as a run prints its outputs.
std::string Printed(const std::string& text, const std::string& name);

}  // namespace penstock::test

#endif  // PENSTOCK_TESTS_INTEGRATION_PROGRAM_PROGRAM_H_

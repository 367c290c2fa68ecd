// Runs IR with real processes, and compares the run with what a program means.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_

#include <string>

#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// Makes `folder` the working directory, with the files that programs import.
void EnterScratchFolder(const std::string& folder);

// A line for each difference. Empty if there is none.
std::string Compare(const Program& program, const std::string& ir_yaml);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_COMPARE_H_

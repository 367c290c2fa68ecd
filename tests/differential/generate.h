// Makes random, valid programs that nest every construct in every other.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_GENERATE_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_GENERATE_H_

#include "penstock/tests/differential/program.h"

namespace penstock::differential {

// kPython keeps to what the Python SDK has words for.
// kCluster is kPenstock without characters past U+FFFF, which the database of a
// stock cluster refuses.
enum class Dialect { kPenstock, kPython, kCluster };

// The same seed gives the same program.
Program Generate(int seed, Dialect dialect);

// Returns `program` with another value for one of its inputs.
Program ChangeOneInput(Program program, int seed);

}  // namespace penstock::differential

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_GENERATE_H_

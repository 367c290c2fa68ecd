// Prints a plan for a person to read, in whatever state a pass left it:
//
//   pipeline
//     exports scores: List[Float] = for-loop-1.Output
//     task fetch
//       input url = "https://example.com/data.csv"
//     loop for-loop-1
//       defines for-loop-1.item: Float
//       passes down fetch.data
//       waits for fetch
//       task train
//         input data = fetch.data: Dataset
//
// The form may change in any release.

#ifndef PENSTOCK_COMPILER_PLAN_DUMP_H_
#define PENSTOCK_COMPILER_PLAN_DUMP_H_

#include <string>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// The text is empty until BuildScopes has made the steps.
std::string DumpPlan(const PipelinePlan& plan);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_DUMP_H_

// Turns a sample, which has the values of single rows, into a profile, which
// has none.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_PROFILING_SUMMARY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_PROFILING_SUMMARY_H_

#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/profiling/profile.h"
#include "penstock/runtime/analysis/profiling/profiler.h"

namespace penstock::analysis::internal {

InputProfile Summarize(const Node& input, const Profiler& profiler);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_PROFILING_SUMMARY_H_

// Several runs as one page of HTML that loads nothing. Its only script sorts
// the table.

#ifndef PENSTOCK_TOOLS_REPORT_COMPARISON_PAGE_H_
#define PENSTOCK_TOOLS_REPORT_COMPARISON_PAGE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "penstock/runtime/runner/records.h"
#include "penstock/tools/history/comparison.h"

namespace penstock::report {

// The page has the curves of at most this many runs.
inline constexpr size_t kMaxRunsDrawn = 100;

// `tasks` has the tasks of the table's first rows, whose curves are drawn.
std::string RenderComparison(
    const history::Comparison& table,
    const std::vector<std::vector<runner::TaskRecord>>& tasks);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_COMPARISON_PAGE_H_

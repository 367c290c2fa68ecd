// Charts of the scalars in folders of event files.

#ifndef PENSTOCK_TOOLS_REPORT_CURVES_H_
#define PENSTOCK_TOOLS_REPORT_CURVES_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "penstock/tools/report/chart.h"
#include "penstock/tools/report/page.h"
#include "penstock/tools/report/viewers.h"

namespace penstock::report {

// The charts of one call have at most this many runs of event files.
inline constexpr size_t kMaxLines = 200;

struct LogFolder {
  // The name that tells this log folder from the others, such as "train[3]".
  std::string name;
  std::string path;
  std::optional<LineGroup> group;
};

// Returns what a task that has no outputs, because it went wrong or still runs,
// has written so far: the path of each folder, by the name of its output.
std::map<std::string, std::string> UnfinishedOutputs(const Task& task);

// A chart for each tag, losses first, with a line for each run of each folder.
// Paths that hold no event files add nothing.
std::vector<View> ViewCurves(const std::vector<LogFolder>& folders);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CURVES_H_

// Charts of the scalars in folders of event files.

#ifndef PENSTOCK_TOOLS_REPORT_CURVES_H_
#define PENSTOCK_TOOLS_REPORT_CURVES_H_

#include <string>
#include <vector>

#include "penstock/tools/report/viewers.h"

namespace penstock::report {

struct LogFolder {
  // The name that tells this log folder from the others, such as "train[3]".
  std::string name;
  std::string path;
};

// A chart for each tag, losses first, with a line for each run of each folder.
// Paths that hold no event files add nothing.
std::vector<View> ViewCurves(const std::vector<LogFolder>& folders);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CURVES_H_

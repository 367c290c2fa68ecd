// Line charts, as SVG.

#ifndef PENSTOCK_TOOLS_REPORT_CHART_H_
#define PENSTOCK_TOOLS_REPORT_CHART_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/base/html.h"

namespace penstock::report {

// A chart has at most as many lines as the style sheet has colours.
inline constexpr size_t kMaxLines = 8;

struct ChartPoint {
  double x = 0;
  double y = 0;
};

struct ChartLine {
  std::string name;
  std::vector<ChartPoint> points;
};

// Draws up to kMaxLines, above their names. A point that is not finite leaves a
// gap. Of a long line it draws the extremes of each stretch.
Html Chart(const std::vector<ChartLine>& lines, std::string_view x_title,
           std::string_view y_title);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CHART_H_

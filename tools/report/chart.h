// Line charts, as SVG.

#ifndef PENSTOCK_TOOLS_REPORT_CHART_H_
#define PENSTOCK_TOOLS_REPORT_CHART_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/sdk/base/html.h"

namespace penstock::report {

struct ChartPoint {
  double x = 0;
  double y = 0;
};

// Lines that share a colour and an entry of the legend.
struct LineGroup {
  std::string name;
  // The argument of ChartColour().
  size_t colour = 0;
};

struct ChartLine {
  std::string name;
  std::vector<ChartPoint> points;
  // If this is unset, the line is a group of its own.
  std::optional<LineGroup> group;
};

enum class Scale {
  kLinear,
  // Logarithmic if the values are positive and span three powers of ten.
  kLogIfWide,
};

// Returns a CSS colour. Those of nearby numbers differ clearly.
std::string ChartColour(size_t number);

// Draws the lines above their names. A point that is not finite leaves a gap,
// and a line that diverges leaves the chart, so that the others stay readable.
// Of a long line it draws the extremes of each stretch.
Html Chart(const std::vector<ChartLine>& lines, std::string_view x_title,
           std::string_view y_title, Scale scale = Scale::kLinear);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CHART_H_

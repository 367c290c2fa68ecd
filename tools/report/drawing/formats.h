// Writes a drawing in the languages of Graphviz and Mermaid.

#ifndef PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_
#define PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_

#include <string>

#include "penstock/tools/report/drawing/drawing.h"

namespace penstock::graph {

std::string ToDot(const Drawing& drawing);
std::string ToMermaid(const Drawing& drawing);

}  // namespace penstock::graph

#endif  // PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_

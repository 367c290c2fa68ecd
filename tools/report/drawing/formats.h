// Writes a drawing in the languages of Graphviz and Mermaid.
//
// A task is a white box, and an importer a cylinder. A branch has a yellow
// frame, a loop a blue one, and any other group a grey one. A step that runs
// even after a failure is red, with a dashed arrow. As in the IR, arrows join
// only the steps of one frame.

#ifndef PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_
#define PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_

#include <string>

#include "penstock/tools/report/drawing/drawing.h"

namespace penstock::graph {

std::string ToDot(const Drawing& drawing);
std::string ToMermaid(const Drawing& drawing);

}  // namespace penstock::graph

#endif  // PENSTOCK_TOOLS_REPORT_DRAWING_FORMATS_H_

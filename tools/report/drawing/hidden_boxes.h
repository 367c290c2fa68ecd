// Takes the steps that only a cluster needs out of a drawing.

#ifndef PENSTOCK_TOOLS_REPORT_DRAWING_HIDDEN_BOXES_H_
#define PENSTOCK_TOOLS_REPORT_DRAWING_HIDDEN_BOXES_H_

#include "penstock/tools/report/drawing/drawing.h"

namespace penstock::graph {

// What a hidden group held moves to the box around it, and an arrow through a
// hidden step joins the boxes at its ends.
Drawing WithoutHiddenBoxes(Drawing boxes);

}  // namespace penstock::graph

#endif  // PENSTOCK_TOOLS_REPORT_DRAWING_HIDDEN_BOXES_H_

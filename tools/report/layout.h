// Places nested boxes in columns from left to right, and routes their arrows.

#ifndef PENSTOCK_TOOLS_REPORT_LAYOUT_H_
#define PENSTOCK_TOOLS_REPORT_LAYOUT_H_

#include <vector>

#include "penstock/tools/report/drawing/drawing.h"

namespace penstock::report {

struct Point {
  int x = 0;
  int y = 0;
};

struct Rectangle {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

// A piece of an arrow. It runs level from `start` as far as x = `bend`, and
// then curves.
struct Arrow {
  // The box that it points at, or -1 if other pieces carry it on.
  int to = -1;
  Point start;
  int bend = 0;
  Point end;
};

struct Layout {
  std::vector<Rectangle> boxes;
  std::vector<Arrow> arrows;
};

// Places the boxes and arrows. `labels` has the size of each box's own text,
// below which its children go.
Layout LayOut(const graph::Drawing& drawing, std::vector<Rectangle> labels);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_LAYOUT_H_

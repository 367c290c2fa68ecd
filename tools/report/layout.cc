#include "penstock/tools/report/layout.h"

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

namespace penstock::report {
namespace {

constexpr int kPadding = 9;
constexpr int kColumnGap = 26;
constexpr int kRowGap = 12;
// Past this many lanes in one group, long arrows go straight to their ends.
constexpr size_t kMaxLanes = 10000;

// A child of a group, or a lane that carries arrows through a column.
struct Cell {
  int box = -1;
  size_t column = 0;
  Rectangle place;
  std::vector<size_t> sources;

  int middle() const { return place.y + place.height / 2; }
};

std::vector<Cell> CellsOf(const graph::Drawing& drawing, size_t group,
                          const std::vector<Rectangle>& sizes) {
  std::vector<Cell> cells;
  // For each child: its cell, then its lanes in the columns that follow.
  std::map<int, std::vector<size_t>> trails;
  for (const int child : drawing[group].children) {
    Cell cell{.box = child, .place = sizes[child]};
    for (const int earlier : drawing[child].after) {
      cell.column = std::max(cell.column, cells[trails[earlier][0]].column + 1);
    }
    for (const int earlier : drawing[child].after) {
      std::vector<size_t>& trail = trails[earlier];
      const size_t first = cells[trail[0]].column;
      while (first + trail.size() < cell.column &&
             cells.size() < trails.size() + kMaxLanes) {
        cells.push_back(
            {.column = first + trail.size(), .sources = {trail.back()}});
        trail.push_back(cells.size() - 1);
      }
      cell.sources.push_back(
          trail[std::min(trail.size(), cell.column - first) - 1]);
    }
    trails[child] = {cells.size()};
    cells.push_back(std::move(cell));
  }
  return cells;
}

// Stacks a column with each cell as near as it can be to those that feed it.
void Stack(std::vector<size_t> column, std::vector<Cell>& cells) {
  std::map<size_t, int> wanted;
  for (const size_t i : column) {
    int64_t sum = 0;
    for (const size_t source : cells[i].sources) sum += cells[source].middle();
    wanted[i] = static_cast<int>(
        sum / std::max<int64_t>(1, std::ssize(cells[i].sources)));
  }
  std::ranges::stable_sort(column, {}, [&](size_t i) { return wanted[i]; });
  int free = INT_MIN;
  int64_t pushed = 0;
  for (const size_t i : column) {
    Rectangle& place = cells[i].place;
    place.y = std::max(free, wanted[i] - place.height / 2);
    free = place.y + place.height + kRowGap;
    pushed += cells[i].middle() - wanted[i];
  }
  for (const size_t i : column) {
    cells[i].place.y -= static_cast<int>(pushed / std::ssize(column));
  }
}

// Sizes the group, and places its children and arrows relative to its corner.
void Arrange(const graph::Drawing& drawing, size_t group, Layout& layout,
             std::vector<size_t>& arrow_groups) {
  std::vector<Cell> cells = CellsOf(drawing, group, layout.boxes);
  std::map<size_t, std::vector<size_t>> columns;
  for (size_t i = 0; i < cells.size(); ++i) {
    columns[cells[i].column].push_back(i);
  }
  int x = kPadding;
  std::vector<int> right_edges;
  for (const auto& [number, column] : columns) {
    Stack(column, cells);
    int width = 0;
    for (const size_t i : column) width = std::max(width, cells[i].place.width);
    for (const size_t i : column) cells[i].place.x = x;
    right_edges.push_back(x + width);
    x += width + kColumnGap;
  }

  Rectangle& frame = layout.boxes[group];
  const int top = std::ranges::min(cells, {}, [](const Cell& cell) {
                    return cell.place.y;
                  }).place.y;
  const int shift = std::max(frame.height, kPadding) - top;
  frame.width = std::max(frame.width, right_edges.back() + kPadding);
  for (Cell& cell : cells) {
    cell.place.y += shift;
    frame.height =
        std::max(frame.height, cell.place.y + cell.place.height + kPadding);
    if (cell.box >= 0) layout.boxes[cell.box] = cell.place;
  }
  for (const Cell& cell : cells) {
    for (const size_t source : cell.sources) {
      const Cell& from = cells[source];
      layout.arrows.push_back(
          {.to = cell.box,
           .start = {from.place.x + from.place.width, from.middle()},
           .bend = right_edges[from.column],
           .end = {cell.place.x, cell.middle()}});
      arrow_groups.push_back(group);
    }
  }
}

}  // namespace

Layout LayOut(const graph::Drawing& drawing, std::vector<Rectangle> labels) {
  Layout layout{.boxes = std::move(labels)};
  std::vector<size_t> arrow_groups;
  for (size_t i = drawing.size(); i-- > 0;) {
    if (!drawing[i].children.empty()) Arrange(drawing, i, layout, arrow_groups);
  }
  for (size_t i = 1; i < drawing.size(); ++i) {
    layout.boxes[i].x += layout.boxes[drawing[i].parent].x;
    layout.boxes[i].y += layout.boxes[drawing[i].parent].y;
  }
  for (size_t i = 0; i < layout.arrows.size(); ++i) {
    Arrow& arrow = layout.arrows[i];
    const Rectangle& frame = layout.boxes[arrow_groups[i]];
    arrow.start = {arrow.start.x + frame.x, arrow.start.y + frame.y};
    arrow.end = {arrow.end.x + frame.x, arrow.end.y + frame.y};
    arrow.bend += frame.x;
  }
  return layout;
}

}  // namespace penstock::report

#include "penstock/tools/report/drawing/formats.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace penstock::graph {
namespace {

// Writes the boxes from the outside in. `open` gives the first line of a box,
// and `close` is the last line of one that has children.
template <typename Open>
void AppendBoxes(const Drawing& drawing, Open open, std::string_view close,
                 std::string& out) {
  // Indentation is bounded, or the text would grow as the square of the depth.
  constexpr size_t kMaxIndent = 16;
  std::vector<std::pair<int, size_t>> path;
  const auto line = [&](std::string_view text) {
    out.append(2 * std::min(path.size() + 1, kMaxIndent), ' ');
    absl::StrAppend(&out, text, "\n");
  };
  const auto enter = [&](int id) {
    line(open(id));
    if (!drawing[id].children.empty()) path.emplace_back(id, 0);
  };
  for (enter(0); !path.empty();) {
    auto& [id, written] = path.back();
    if (written < drawing[id].children.size()) {
      enter(drawing[id].children[written++]);
    } else {
      path.pop_back();
      line(close);
    }
  }
}

const char* Fill(const Box& box) {
  if (box.runs_after_failure) return "#fde3e0";
  if (box.kind == Box::Kind::kBranch) return "#fff6d9";
  if (box.kind == Box::Kind::kLoop) return "#e0eefc";
  return box.kind == Box::Kind::kGroup ? "#f6f6f6" : "#ffffff";
}

std::string DotLabel(const Box& box) {
  constexpr size_t kWidth = 44;
  std::vector<std::string> lines;
  for (const std::string& text : box.label) {
    lines.emplace_back();
    for (const std::string_view word : absl::StrSplit(text, ' ')) {
      if (!lines.back().empty()) {
        if (lines.back().size() + word.size() < kWidth) {
          lines.back() += ' ';
        } else {
          lines.emplace_back();
        }
      }
      lines.back() += word;
    }
  }
  for (std::string& line : lines) {
    absl::StrReplaceAll({{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}},
                        &line);
  }
  return absl::StrCat("label=\"", absl::StrJoin(lines, "\\n"), "\"");
}

// An arrow of Graphviz joins two nodes, even if it is cut at their clusters.
// Going from the lowest node of one to the highest of the other stacks them.
struct Ends {
  int top;
  int bottom;
  int rows = 1;
  // The row is counted from the top of the box's parent.
  int last_row = 0;
};

std::vector<Ends> FindEnds(const Drawing& drawing) {
  std::vector<Ends> ends(drawing.size());
  for (int id = static_cast<int>(drawing.size()) - 1; id >= 0; --id) {
    Ends& own = ends[id] = {.top = id, .bottom = id};
    if (drawing[id].children.empty()) continue;
    own.top = ends[drawing[id].children.front()].top;
    own.rows = 0;
    for (const int child : drawing[id].children) {
      int& row = ends[child].last_row;
      for (const int earlier : drawing[child].after) {
        row = std::max(row, ends[earlier].last_row);
      }
      row += ends[child].rows;
      if (row > own.rows) {
        own.rows = row;
        own.bottom = ends[child].bottom;
      }
    }
  }
  return ends;
}

// Mermaid reads HTML, Markdown, formulas and icons in a label, so most
// punctuation goes in by its number.
std::string MermaidLabel(const Box& box) {
  std::string label;
  for (const std::string& line : box.label) {
    if (!label.empty()) label += "<br>";
    for (const char c : line) {
      if (absl::ascii_ispunct(c) && c != '-' && c != '.' && c != ',') {
        absl::StrAppend(&label, "#", static_cast<int>(c), ";");
      } else {
        label += c;
      }
    }
  }
  return absl::StrCat("\"", label, "\"");
}

}  // namespace

std::string ToDot(const Drawing& drawing) {
  std::string out = R"(digraph {
  graph [compound=true, fontname=Helvetica, fontsize=12, color="#999999"]
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=12]
)";
  const auto open = [&](int id) {
    const Box& box = drawing[id];
    const std::string look =
        absl::StrCat(DotLabel(box), " fillcolor=\"", Fill(box), "\"");
    if (!box.children.empty()) {
      return absl::StrCat("subgraph cluster", id,
                          " { graph [style=\"rounded,filled\" ", look, "]");
    }
    return absl::StrCat(
        "n", id, " [", look,
        box.kind == Box::Kind::kImporter ? " shape=cylinder]" : "]");
  };
  // Graphviz places clusters from right to left.
  Drawing mirrored = drawing;
  for (Box& box : mirrored) std::ranges::reverse(box.children);
  AppendBoxes(mirrored, open, "}", out);

  const std::vector<Ends> ends = FindEnds(drawing);
  for (int id = 0; std::cmp_less(id, drawing.size()); ++id) {
    for (const int from : drawing[id].after) {
      absl::StrAppend(&out, "  n", ends[from].bottom, " -> n", ends[id].top);
      if (ends[from].bottom != from) {
        absl::StrAppend(&out, " [ltail=cluster", from, "]");
      }
      if (ends[id].top != id) absl::StrAppend(&out, " [lhead=cluster", id, "]");
      // Leaves room for the arrow between the clusters' frames and labels.
      if (ends[from].bottom != from || ends[id].top != id) out += " [minlen=2]";
      out += drawing[id].runs_after_failure ? " [style=dashed]\n" : "\n";
    }
  }
  return out + "}\n";
}

std::string ToMermaid(const Drawing& drawing) {
  std::string out = "flowchart TB\n";
  const auto open = [&](int id) {
    const Box& box = drawing[id];
    const std::string label = MermaidLabel(box);
    if (!box.children.empty()) {
      return absl::StrCat("subgraph n", id, " [", label, "]");
    }
    return box.kind == Box::Kind::kImporter
               ? absl::StrCat("n", id, "[(", label, ")]")
               : absl::StrCat("n", id, "(", label, ")");
  };
  AppendBoxes(drawing, open, "end", out);
  for (size_t id = 0; id < drawing.size(); ++id) {
    const Box& box = drawing[id];
    for (const int from : box.after) {
      absl::StrAppend(&out, "  n", from,
                      box.runs_after_failure ? " -.-> n" : " --> n", id, "\n");
    }
    if (!box.children.empty() || box.runs_after_failure) {
      absl::StrAppend(&out, "  style n", id, " fill:", Fill(box),
                      ",color:#000000\n");
    }
  }
  return out;
}

}  // namespace penstock::graph

// The pipeline as SVG, with one box for all iterations of a task.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/sdk/base/utf8.h"
#include "penstock/tools/report/layout.h"
#include "penstock/tools/report/sections.h"

namespace penstock::report {
namespace {

using graph::Box;

constexpr size_t kMaxLineBytes = 44;
constexpr int kLineHeight = 15;
constexpr int kMargin = 10;

// The text is monospaced, so its width is known without the font. Characters
// from U+0800 up count twice, as most of them are wide.
int TextWidth(std::string_view line, int tenths_per_character) {
  int characters = 0;
  while (!line.empty()) {
    characters += penstock::internal::TakeCodePoint(line) < 0x800 ? 1 : 2;
  }
  return characters * tenths_per_character / 10;
}

std::string Status(const Step& step) {
  if (step.tasks.size() > 1) return step.tally.Text();
  const Task& task = *step.tasks.front();
  if (task.failure_is_allowed) return "failed (allowed)";
  return task.state == runner::State::kSucceeded ? Elapsed(task.duration)
                                                 : StateWord(task.state);
}

bool IsTask(const Box& box) {
  return box.kind == Box::Kind::kTask || box.kind == Box::Kind::kImporter;
}

std::vector<std::string> Lines(const Box& box, const Step* step) {
  std::vector<std::string> lines;
  if (box.parent < 0) return lines;
  for (const std::string& line : box.label) {
    lines.push_back(Clip(line, kMaxLineBytes));
  }
  if (step != nullptr) {
    lines.push_back(Status(*step));
  } else if (IsTask(box)) {
    lines.emplace_back("not started");
  }
  return lines;
}

Html DrawBox(const Box& box, const Step* step, const Rectangle& place) {
  const char* kind = IsTask(box)                      ? "node"
                     : box.kind == Box::Kind::kLoop   ? "frame loop"
                     : box.kind == Box::Kind::kBranch ? "frame branch"
                                                      : "frame";
  Html html(
      R"(<g class="{} {}"><title>{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="7"/>)",
      kind, step ? StateWord(step->tally.Counts().front().first) : "",
      absl::StrJoin(box.label, "\n"), place.x, place.y, place.width,
      place.height);
  int y = place.y + (IsTask(box) ? 3 : 0);
  for (const std::string& line : Lines(box, step)) {
    y += kLineHeight;
    html.Add(R"(<text x="{}" y="{}">{}</text>)", place.x + kMargin, y, line);
  }
  html.Add("</g>");
  return step ? Html(R"(<a href="#{}">{}</a>)", step->anchor, html) : html;
}

Html DrawArrow(const Arrow& arrow, bool dashed) {
  const auto [x, y] = arrow.end;
  const int tip = arrow.to < 0 ? x : x - 5;
  const int middle = (arrow.bend + tip) / 2;
  Html html(R"(<path class="arrow {}" d="M{} {}H{}C{} {} {} {} {} {}"/>)",
            dashed ? "dashed" : "", arrow.start.x, arrow.start.y, arrow.bend,
            middle, arrow.start.y, middle, y, tip, y);
  if (arrow.to >= 0) {
    html.Add(R"(<path class="tip" d="M{} {}l-6 -3.5v7z"/>)", x, y);
  }
  return html;
}

}  // namespace

Html GraphSection(const Page& page) {
  const graph::Drawing& drawing = page.data().drawing;
  if (drawing.empty()) {
    return Html("<p>The run's IR cannot be read.</p><pre>{}</pre>",
                Clip(page.data().ir_error, 2000));
  }
  std::vector<Rectangle> labels(drawing.size());
  for (size_t i = 1; i < drawing.size(); ++i) {
    Rectangle& label = labels[i];
    label.height = IsTask(drawing[i]) ? 11 : 8;
    // The width of a character follows the style sheet, in which only a task's
    // first line is 12 pixels high.
    int tenths = IsTask(drawing[i]) ? 73 : 64;
    for (const std::string& line : Lines(drawing[i], page.StepOfBox(i))) {
      label.width =
          std::max(label.width,
                   TextWidth(line, std::exchange(tenths, 64)) + 2 * kMargin);
      label.height += kLineHeight;
    }
  }
  const Layout layout = LayOut(drawing, std::move(labels));

  Html shapes;
  for (size_t i = 1; i < drawing.size(); ++i) {
    shapes.Add("{}", DrawBox(drawing[i], page.StepOfBox(i), layout.boxes[i]));
  }
  for (const Arrow& arrow : layout.arrows) {
    shapes.Add(
        "{}", DrawArrow(arrow,
                        arrow.to >= 0 && drawing[arrow.to].runs_after_failure));
  }
  // The picture shrinks to fit the page while it stays legible, and scrolls
  // beyond that.
  const Rectangle& all = layout.boxes[0];
  return Html(
      R"(<div class="scroll"><svg class="graph" viewBox="0 0 {} {}" style="max-width:{}px;min-width:{}px">{}</svg></div>)",
      all.width, all.height, all.width, all.width * 7 / 10, shapes);
}

}  // namespace penstock::report

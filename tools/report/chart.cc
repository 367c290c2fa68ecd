#include "penstock/tools/report/chart.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"

namespace penstock::report {
namespace {

constexpr size_t kStretchesDrawn = 250;
// The plot's edges in the picture.
constexpr double kLeft = 52;
constexpr double kRight = 366;
constexpr double kTop = 8;
constexpr double kBottom = 178;

// Huge values are not drawn, so that the difference of two values stays finite.
bool IsDrawn(const ChartPoint& point) {
  return std::abs(point.x) < 1e300 && std::abs(point.y) < 1e300;
}

struct Axis {
  void Cover(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  // Widens the axis to round numbers, with 2 to 5 ticks between them.
  void Round() {
    if (low > high) low = high = 0;
    const double least = std::max(std::abs(low) * 1e-4, 1e-30);
    if (high - low < least) high = low + (low == 0 ? 1 : least * 1e3);
    const double power = std::pow(10, std::floor(std::log10((high - low) / 5)));
    for (const int factor : {1, 2, 5, 10}) {
      tick = factor * power;
      if (5 * tick >= high - low) break;
    }
    low = std::floor(low / tick) * tick;
    high = std::ceil(high / tick) * tick;
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (auto i = std::lround(low / tick); i <= std::lround(high / tick); ++i) {
      ticks.push_back(static_cast<double>(i) * tick);
    }
    return ticks;
  }

  double Place(double value) const {
    return std::round(10 * std::lerp(from, to, (value - low) / (high - low))) /
           10;
  }

  double from = 0;
  double to = 0;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double tick = 1;
};

// Keeps the first and last points, and the lowest and highest of each stretch.
void KeepExtremes(std::vector<ChartPoint>& points, size_t stretches) {
  if (points.size() <= (2 * stretches) + 2) return;
  std::vector<ChartPoint> kept = {points.front()};
  const auto start = [&](size_t i) {
    return points.data() + 1 + ((points.size() - 2) * i / stretches);
  };
  for (size_t i = 0; i < stretches; ++i) {
    const auto [low, high] =
        std::ranges::minmax_element(start(i), start(i + 1), {}, &ChartPoint::y);
    kept.push_back(*std::min(low, high));
    kept.push_back(*std::max(low, high));
  }
  kept.push_back(points.back());
  points = std::move(kept);
}

std::string Path(std::vector<ChartPoint> points, const Axis& x, const Axis& y) {
  KeepExtremes(points, kStretchesDrawn);
  std::string path;
  bool joined = false;
  for (const ChartPoint& point : points) {
    if (IsDrawn(point)) {
      // "h0" makes a dot of a point that stands alone.
      absl::StrAppend(&path, joined ? "L" : "M", x.Place(point.x), " ",
                      y.Place(point.y), joined ? "" : "h0");
    }
    joined = IsDrawn(point);
  }
  return path;
}

}  // namespace

Html Chart(const std::vector<ChartLine>& lines, std::string_view x_title,
           std::string_view y_title) {
  const size_t shown = std::min(lines.size(), kMaxLines);
  Axis x{.from = kLeft, .to = kRight};
  Axis y{.from = kBottom, .to = kTop};
  for (size_t i = 0; i < shown; ++i) {
    for (const ChartPoint& point : lines[i].points) {
      if (!IsDrawn(point)) continue;
      x.Cover(point.x);
      y.Cover(point.y);
    }
  }
  x.Round();
  y.Round();
  Html html(R"(<svg class="chart" viewBox="0 0 390 210">)");
  for (const double tick : x.Ticks()) {
    html.Add(R"(<text x="{}" y="192">{}</text>)", x.Place(tick), tick);
  }
  for (const double tick : y.Ticks()) {
    html.Add(
        R"(<path class="grid" d="M{} {}H{}"/><text class="y" x="{}" y="{}">{}</text>)",
        kLeft, y.Place(tick), kRight, kLeft - 5, y.Place(tick) + 3, tick);
  }
  html.Add(
      R"svg(<text x="209" y="206">{}</text><text transform="rotate(-90)" x="-93" y="14">{}</text>)svg",
      x_title, y_title);
  Html legend;
  for (size_t i = 0; i < shown; ++i) {
    html.Add(R"(<path class="c{}{}" d="{}"/>)", i,
             lines[i].points.size() == 1 ? " dot" : "",
             Path(lines[i].points, x, y));
    legend.Add(R"(<small class="c{}">{}</small> )", i, lines[i].name);
  }
  return html.Add(R"(</svg><div class="legend">{}</div>)", legend);
}

}  // namespace penstock::report

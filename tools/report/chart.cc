#include "penstock/tools/report/chart.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"

namespace penstock::report {
namespace {

// The lines of a chart share this many stretches, within the limits for one.
constexpr size_t kStretchesOfChart = 6000;
constexpr size_t kMinStretches = 30;
constexpr size_t kMaxStretches = 250;
constexpr size_t kMaxBoldLines = 12;
// A range of values that is greater by this factor hides a smaller one.
constexpr double kWide = 1000;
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
    if (is_log) tick = std::max(tick, 1.0);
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

  // From here on, the limits, ticks and places of the axis are exponents.
  void MakeLog() {
    is_log = true;
    low = std::log10(low);
    high = std::log10(high);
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
  bool is_log = false;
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

std::string Path(std::vector<ChartPoint> points, size_t stretches,
                 const Axis& x, const Axis& y) {
  KeepExtremes(points, stretches);
  std::string path;
  bool joined = false;
  for (const ChartPoint& point : points) {
    const double value =
        y.is_log ? std::log10(std::max(point.y, 0.0)) : point.y;
    const double place = y.Place(std::clamp(value, y.low, y.high));
    // The margin allows for the rounding of the axis's limits.
    const bool is_inside =
        std::abs(value - std::clamp(value, y.low, y.high)) < y.tick * 1e-6;
    // A line that leaves the chart is drawn up to its edge, and one that starts
    // outside has a dot there.
    if (IsDrawn(point) && (is_inside || joined || path.empty())) {
      // "h0" makes a dot of a point that stands alone.
      absl::StrAppend(&path, joined ? "L" : "M", x.Place(point.x), " ", place,
                      joined ? "" : "h0");
    }
    joined = IsDrawn(point) && is_inside;
  }
  return path;
}

// A line has diverged if its peak is far beyond both its own start and the peak
// of the median line. Losses that start at 2 and peak at 2, 3 and 1e9 have the
// median 3, and the last has diverged.
std::vector<bool> Diverged(const std::vector<ChartLine>& lines) {
  std::vector<double> peaks;
  for (const ChartLine& line : lines) {
    double& peak = peaks.emplace_back();
    for (const ChartPoint& point : line.points) {
      if (IsDrawn(point)) peak = std::max(peak, std::abs(point.y));
    }
  }
  std::vector<double> sorted = peaks;
  std::erase(sorted, 0.0);
  std::ranges::sort(sorted);
  std::vector<bool> diverged;
  for (size_t i = 0; i < lines.size(); ++i) {
    diverged.push_back(peaks[i] > 0 &&
                       peaks[i] > kWide * sorted[(sorted.size() - 1) / 2] &&
                       peaks[i] > kWide * std::abs(lines[i].points.front().y));
  }
  return diverged;
}

Html Axes(const Axis& x, const Axis& y, std::string_view x_title,
          std::string_view y_title) {
  Html html;
  for (const double tick : x.Ticks()) {
    html.Add(R"(<text x="{}" y="192">{}</text>)", x.Place(tick), tick);
  }
  for (const double tick : y.Ticks()) {
    html.Add(
        R"(<path class="grid" d="M{} {}H{}"/><text class="y" x="{}" y="{}">{}</text>)",
        kLeft, y.Place(tick), kRight, kLeft - 5, y.Place(tick) + 3,
        y.is_log ? std::pow(10, tick) : tick);
  }
  return html.Add(
      R"svg(<text x="209" y="206">{}</text><text transform="rotate(-90)" x="-93" y="9">{}</text>)svg",
      x_title, y.is_log && y_title.empty() ? "log scale" : y_title);
}

}  // namespace

std::string ChartColour(size_t number) {
  constexpr const char* kFirst[] = {"#2a86d8", "#e8710a", "#1a9456", "#d6336c",
                                    "#8957e5", "#12a5b5", "#b39200", "#8792a2"};
  if (number < std::size(kFirst)) return kFirst[number];
  // Steps of about the golden angle spread any number of hues evenly.
  return absl::StrCat("hsl(", number * 137 % 360, " 62% ",
                      38 + (number % 3 * 11), "%)");
}

Html Chart(const std::vector<ChartLine>& lines, std::string_view x_title,
           std::string_view y_title, Scale scale) {
  const std::vector<bool> diverged = Diverged(lines);
  Axis x{.from = kLeft, .to = kRight};
  Axis y{.from = kBottom, .to = kTop};
  for (size_t i = 0; i < lines.size(); ++i) {
    for (const ChartPoint& point : lines[i].points) {
      if (!IsDrawn(point)) continue;
      x.Cover(point.x);
      if (!diverged[i]) y.Cover(point.y);
    }
  }
  if (scale == Scale::kLogIfWide && y.low > 0 && y.high > kWide * y.low) {
    y.MakeLog();
  }
  x.Round();
  y.Round();
  Html html(R"(<svg class="chart" viewBox="0 0 390 210">{})",
            Axes(x, y, x_title, y_title));
  const size_t stretches =
      std::clamp(kStretchesOfChart / std::max<size_t>(lines.size(), 1),
                 kMinStretches, kMaxStretches);
  std::map<size_t, std::string> entries;
  for (size_t i = 0; i < lines.size(); ++i) {
    const ChartLine& line = lines[i];
    const std::string name = line.name + (diverged[i] ? " (diverges)" : "");
    const std::string path = Path(line.points, stretches, x, y);
    const bool is_dot = path.find('L') == path.npos;
    const LineGroup group = line.group.value_or(LineGroup{name, i});
    html.Add(
        R"(<path class="line{}" style="--ink:{}" d="{}"><title>{}</title></path>)",
        is_dot                         ? " dot"
        : lines.size() > kMaxBoldLines ? " thin"
                                       : "",
        ChartColour(group.colour), path, name);
    entries.emplace(group.colour, group.name);
  }
  Html legend;
  for (const auto& [colour, name] : entries) {
    legend.Add(R"(<small style="--ink:{}">{}</small> )", ChartColour(colour),
               name);
  }
  return html.Add(R"(</svg><div class="legend">{}</div>)", legend);
}

}  // namespace penstock::report

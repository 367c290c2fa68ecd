#include "penstock/tools/report/classification.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "absl/strings/str_format.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxClasses = 30;
constexpr size_t kMaxMistakes = 20;
constexpr size_t kMaxClassBytes = 60;

std::string Count(double count) { return absl::StrFormat("%.10g", count); }

Html Mistakes(const std::vector<std::string>& classes,
              const Confusion& counts) {
  std::vector<std::pair<double, Confusion::key_type>> mistakes;
  for (const auto& [cell, count] : counts) {
    if (cell.first != cell.second && count > 0) {
      mistakes.emplace_back(count, cell);
    }
  }
  std::ranges::sort(mistakes, std::greater());
  mistakes.resize(std::min(mistakes.size(), kMaxMistakes));
  Html html(
      R"(<small>The commonest mistakes among {} classes</small><table><tr class="head"><th>true<th>predicted<th>count)",
      classes.size());
  for (const auto& [count, cell] : mistakes) {
    html.Add("<tr><td>{}<td>{}<td>{}",
             Clip(classes[cell.first], kMaxClassBytes),
             Clip(classes[cell.second], kMaxClassBytes), Count(count));
  }
  return html.Add("</table>");
}

}  // namespace

Html ConfusionMatrix(const std::vector<std::string>& classes,
                     const Confusion& counts) {
  if (classes.size() > kMaxClasses) return Mistakes(classes, counts);
  std::vector<double> totals(classes.size());
  for (const auto& [cell, count] : counts) totals[cell.first] += count;
  Html html(
      R"(<table class="matrix"><tr class="head"><td><small>true ↓ predicted →</small>)");
  for (const std::string& name : classes) {
    html.Add("<th>{}", Clip(name, kMaxClassBytes));
  }
  for (size_t i = 0; i < classes.size(); ++i) {
    html.Add(R"(<tr class="head"><th>{})", Clip(classes[i], kMaxClassBytes));
    for (size_t j = 0; j < classes.size(); ++j) {
      const double count = counts.contains({i, j}) ? counts.at({i, j}) : 0;
      html.Add(R"(<td style="--share:{}%">{})",
               totals[i] > 0 ? std::round(70 * count / totals[i]) : 0,
               Count(count));
    }
  }
  return html.Add("</table>");
}

Html RocCurve(std::vector<ChartPoint> points) {
  std::erase_if(points, [](const ChartPoint& point) {
    return std::isnan(point.x) || std::isnan(point.y);
  });
  std::ranges::sort(points, {}, [](const ChartPoint& point) {
    return std::pair(point.x, point.y);
  });
  double area = 0;
  for (size_t i = 1; i < points.size(); ++i) {
    area += (points[i].x - points[i - 1].x) *
            std::midpoint(points[i].y, points[i - 1].y);
  }
  return Chart({{absl::StrFormat("area %.3f", area), std::move(points)}},
               "false positive rate", "true positive rate");
}

}  // namespace penstock::report

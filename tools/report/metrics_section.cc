// The numbers that tasks gave, with a summary for a task in a loop.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "penstock/tools/report/scores.h"
#include "penstock/tools/report/sections.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxMetricsAtAGlance = 8;
constexpr size_t kMaxMetrics = 200;

// The value of one metric in each task that has it.
using Series = std::map<const Task*, double>;
using Metrics = std::map<std::string, Series>;

Metrics MetricsOf(const Step& step) {
  Metrics metrics;
  for (const Task* task : step.tasks) {
    for (const auto& [name, value] : ScoresOf(*task)) {
      metrics[name][task] = value.get<double>();
    }
  }
  return metrics;
}

std::string Number(double value) {
  return absl::StrFormat("%.*g", value > -1e5 && value < 1e5 ? 6 : 16, value);
}

Html ByMetric(const Page& page, const Step& step, const Metrics& metrics) {
  const bool single = step.tasks.size() == 1;
  Html table(
      R"(<div class="scroll"><table class="numbers"><tr class="head"><th><a href="#{}">{}</a>{})",
      step.anchor, single ? step.tasks.front()->label : step.title,
      single ? Html("<th>value") : Html("<th>least<th>mean<th>greatest"));
  size_t rows = 0;
  for (const auto& [name, series] : metrics) {
    if (++rows > kMaxMetrics) {
      table.Add("<tr><th>and {} more", metrics.size() - kMaxMetrics);
      break;
    }
    const auto [least, greatest] =
        std::ranges::minmax_element(series, {}, &Series::value_type::second);
    table.Add("<tr><th>{}<td>{}", name, Number(least->second));
    if (single) continue;
    double sum = 0;
    for (const auto& [task, value] : series) sum += value;
    table.Add("<br><small>{}</small><td>{}<td>{}<br><small>{}</small>",
              page.Link(*least->first),
              Number(sum / static_cast<double>(series.size())),
              Number(greatest->second), page.Link(*greatest->first));
  }
  return table.Add("</table></div>");
}

}  // namespace

Html MetricsSection(const Page& page) {
  Html html;
  for (const Step& step : page.steps()) {
    const Metrics metrics = MetricsOf(step);
    // The section Trials has the numbers of a short loop at a glance.
    const bool is_short_loop = step.tasks.size() > 1 &&
                               step.tasks.size() <= kMaxUnfoldedTasks &&
                               metrics.size() <= kMaxMetricsAtAGlance;
    if (metrics.empty() || is_short_loop) continue;
    html.Add("{}", ByMetric(page, step, metrics));
  }
  return html;
}

}  // namespace penstock::report

// The numbers that tasks gave: their numeric outputs, and the numeric metadata
// of their artifacts, which is where KFP keeps metrics.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "penstock/tools/report/sections.h"

namespace penstock::report {
namespace {

constexpr size_t kMaxInputColumns = 3;
constexpr size_t kMaxMetricColumns = 8;
constexpr size_t kMaxMetrics = 200;

// The value of one metric in each task that has it.
using Series = std::map<const Task*, double>;
using Metrics = std::map<std::string, Series>;

Metrics MetricsOf(const Step& step) {
  Metrics metrics;
  for (const Task* task : step.tasks) {
    for (const auto& [name, value] : task->outputs.parameters) {
      if (value.is_number()) metrics[name][task] = value.get<double>();
    }
    for (const auto& [name, artifacts] : task->outputs.artifacts) {
      for (size_t i = 0; i < artifacts.items.size(); ++i) {
        const std::string port =
            artifacts.is_list ? absl::StrCat(name, "[", i, "]") : name;
        for (const auto& [key, value] : artifacts.items[i].metadata.items()) {
          if (!value.is_number()) continue;
          metrics[absl::StrCat(port, ".", key)][task] = value.get<double>();
        }
      }
    }
  }
  return metrics;
}

// The parameters that tell a step's iterations apart.
std::set<std::string> VaryingInputs(const Step& step) {
  std::map<std::string, const nlohmann::json*> first;
  std::set<std::string> names;
  for (const Task* task : step.listed) {
    for (const auto& [name, value] : task->inputs.parameters) {
      if (*first.try_emplace(name, &value).first->second != value &&
          value.is_primitive() && names.size() < kMaxInputColumns) {
        names.insert(name);
      }
    }
  }
  return names;
}

std::string Number(double value) {
  return absl::StrFormat("%.*g", value > -1e5 && value < 1e5 ? 6 : 16, value);
}

Html ByTask(const Page& page, const Step& step, const Metrics& metrics) {
  const std::set<std::string> inputs = VaryingInputs(step);
  Html table(
      R"(<div class="scroll"><table class="numbers"><tr class="head"><th>task)");
  for (const std::string& name : inputs) table.Add("<th><i>{}</i>", name);
  for (const auto& [name, series] : metrics) table.Add("<th>{}", name);
  for (const Task* task : step.listed) {
    table.Add("<tr><th>{}", page.Link(*task));
    for (const std::string& name : inputs) {
      const auto value = task->inputs.parameters.find(name);
      table.Add("<td>{}", value == task->inputs.parameters.end()
                              ? Html()
                              : Value(value->second));
    }
    for (const auto& [name, series] : metrics) {
      table.Add("<td>{}", series.contains(task) ? Number(series.at(task)) : "");
    }
  }
  return table.Add("</table></div>");
}

Html ByMetric(const Page& page, const Step& step, const Metrics& metrics) {
  const bool single = step.tasks.size() == 1;
  Html table(
      R"(<div class="scroll"><table class="numbers"><tr class="head"><th><a href="#{}">{}</a>{})",
      step.anchor, step.title,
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
    if (metrics.empty()) continue;
    if (metrics.size() > kMaxMetricColumns) {
      html.Add("{}", ByMetric(page, step, metrics));
    } else if (step.tasks.size() <= kMaxUnfoldedTasks) {
      html.Add("{}", ByTask(page, step, metrics));
    } else {
      html.Add("{}{}", ByMetric(page, step, metrics),
               Folded(ListedText(step), ByTask(page, step, metrics)));
    }
  }
  return html;
}

}  // namespace penstock::report

#include "penstock/tools/history/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/history/run_json.h"

namespace penstock::history {
namespace {

using Kind = Column::Kind;

Row MakeRow(runner::RunInfo run) {
  Row row;
  row.facts = {{"run", run.id},
               {"pipeline", run.pipeline},
               {"state", runner::StateName(run.state)}};
  if (run.git) row.facts["commit"] = CommitText(*run.git);
  if (run.state != runner::State::kDamaged)
    row.facts["started"] = absl::ToUnixMicros(run.start_time);
  if (run.end_time)
    row.facts["time"] = absl::ToDoubleSeconds(*run.end_time - run.start_time);
  for (const auto& [name, value] : ValuesOf(*run.inputs))
    AddFields(name, value, row.parameters);
  for (const auto& [name, value] : run.outputs.parameters)
    AddFields(name, value, row.metrics);
  std::erase_if(row.metrics,
                [](const auto& field) { return !field.second.is_number(); });
  row.metrics.insert(run.metrics->begin(), run.metrics->end());
  row.run = std::move(run);
  return row;
}

// Returns the name of each parameter, and whether it differs.
std::map<std::string, bool> DifferingParameters(const std::vector<Row>& rows) {
  std::map<std::string, bool> differs;
  std::map<std::string_view, const nlohmann::json*> first_values;
  std::map<std::string_view, size_t> runs_of_pipeline;
  std::map<std::pair<std::string_view, std::string>, size_t> runs_with_name;
  for (const Row& row : rows) {
    ++runs_of_pipeline[row.run.pipeline];
    for (const auto& [name, value] : row.parameters) {
      ++runs_with_name[{row.run.pipeline, name}];
      differs[name] |=
          *first_values.emplace(name, &value).first->second != value;
    }
  }
  for (const auto& [key, count] : runs_with_name)
    differs[key.second] |= count < runs_of_pipeline[key.first];
  return differs;
}

// Makes the titles distinct. Facts keep theirs, and then metrics do.
void QualifyTitles(std::vector<Column>& columns) {
  std::set<std::string> taken;
  for (const auto& [kind, prefix] :
       {std::pair(Kind::kFact, ""), std::pair(Kind::kMetric, "metric:"),
        std::pair(Kind::kParameter, "param:")}) {
    for (Column& column : columns) {
      if (column.kind != kind) continue;
      column.title = column.name;
      while (!taken.insert(column.title).second) column.title.insert(0, prefix);
    }
  }
}

absl::StatusOr<const Column*> FindColumn(const Comparison& table,
                                         std::string_view title) {
  std::vector<std::string> titles;
  for (const Column& column : table.columns) {
    if (column.title == title) return &column;
    titles.push_back(column.title);
  }
  // The text shows the titles of facts in capitals.
  for (const Column& column : table.columns) {
    if (column.kind == Kind::kFact &&
        absl::EqualsIgnoreCase(column.title, title)) {
      return &column;
    }
  }
  const std::string hint = DidYouMean(title, titles);
  return absl::InvalidArgumentError(
      absl::StrCat("there is no column ", Quoted(title), " to sort by; ",
                   hint.empty() ? "name one from the table's heading" : hint));
}

// A NaN has no place in an order.
const nlohmann::json* SortValue(const Row& row, const Column& column) {
  const nlohmann::json* value = row.Find(column);
  const bool is_nan = value != nullptr && value->is_number_float() &&
                      std::isnan(value->get<double>());
  return is_nan ? nullptr : value;
}

}  // namespace

const nlohmann::json* Row::Find(const Column& column) const {
  const Fields& cells = column.kind == Kind::kFact     ? facts
                        : column.kind == Kind::kMetric ? metrics
                                                       : parameters;
  const auto found = cells.find(column.name);
  return found == cells.end() ? nullptr : &found->second;
}

std::string Row::Text(const Column& column) const {
  const nlohmann::json* value = Find(column);
  if (value == nullptr) return "";
  if (column.kind == Kind::kMetric) return ScoreText(*value);
  if (column.kind == Kind::kFact && column.name == "time")
    return cli::DurationText(absl::Seconds(value->get<double>()));
  return ValueText(*value);
}

Comparison Compare(std::vector<runner::RunInfo> runs) {
  Comparison table;
  std::set<std::string> pipelines;
  std::set<std::string> metrics;
  bool has_commit = false;
  table.rows.reserve(runs.size());
  for (runner::RunInfo& run : runs) {
    if (!run.pipeline.empty()) pipelines.insert(run.pipeline);
    has_commit |= run.git.has_value();
    const Row& row = table.rows.emplace_back(MakeRow(std::move(run)));
    for (const auto& [name, value] : row.metrics) metrics.insert(name);
  }
  const auto add = [&](Kind kind, const std::string& name, bool is_shown) {
    table.columns.push_back({.kind = kind, .name = name, .is_shown = is_shown});
  };
  add(Kind::kFact, "run", true);
  add(Kind::kFact, "pipeline", pipelines.size() > 1);
  add(Kind::kFact, "state", true);
  for (const auto& [name, differs] : DifferingParameters(table.rows))
    add(Kind::kParameter, name, differs);
  for (const std::string& name : metrics) add(Kind::kMetric, name, true);
  add(Kind::kFact, "commit", has_commit);
  add(Kind::kFact, "time", true);
  // A run's id already tells when it started.
  add(Kind::kFact, "started", false);
  QualifyTitles(table.columns);
  return table;
}

absl::Status Sort(const std::vector<std::string>& keys, Comparison& table) {
  std::vector<std::pair<const Column*, bool>> order;
  for (std::string_view key : keys) {
    const bool descends = absl::ConsumePrefix(&key, "-");
    const absl::StatusOr<const Column*> column = FindColumn(table, key);
    if (!column.ok()) return column.status();
    order.emplace_back(*column, descends);
  }
  if (order.empty()) return absl::OkStatus();
  std::ranges::stable_sort(table.rows, [&](const Row& a, const Row& b) {
    for (const auto& [column, descends] : order) {
      const nlohmann::json* left = SortValue(a, *column);
      const nlohmann::json* right = SortValue(b, *column);
      if (left == nullptr && right == nullptr) continue;
      if (left == nullptr || right == nullptr) return right == nullptr;
      if (*left != *right) return descends ? *right < *left : *left < *right;
    }
    return false;
  });
  std::set<std::string> titles;
  for (const auto& [column, descends] : order) titles.insert(column->title);
  const auto state = std::ranges::find(table.columns, "state", &Column::title);
  std::stable_partition(
      state + 1, table.columns.end(),
      [&](const Column& column) { return titles.contains(column.title); });
  return absl::OkStatus();
}

std::string ComparisonJson(const Comparison& table) {
  std::set<std::string_view> shown;
  for (const Column& column : table.columns) {
    if (column.kind == Kind::kParameter && column.is_shown)
      shown.insert(column.name);
  }
  nlohmann::json list = nlohmann::json::array();
  for (const Row& row : table.rows) {
    nlohmann::json& item = list.emplace_back(RunFacts(row.run));
    nlohmann::json& parameters = item["parameters"] = nlohmann::json::object();
    for (const auto& [name, value] : row.parameters) {
      if (shown.contains(name)) parameters[name] = value;
    }
    item["metrics"] = row.metrics;
  }
  return JsonText(list) + "\n";
}

}  // namespace penstock::history

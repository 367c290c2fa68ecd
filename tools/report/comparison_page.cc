#include "penstock/tools/report/comparison_page.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/sdk/base/html.h"
#include "penstock/tools/history/fields.h"
#include "penstock/tools/report/chart.h"
#include "penstock/tools/report/curves.h"
#include "penstock/tools/report/page.h"
#include "penstock/tools/report/style.h"

namespace penstock::report {
namespace {

using history::Column;

// The page has at most this many columns of parameters, and as many of metrics.
constexpr size_t kMaxComparedColumns = 100;
constexpr size_t kMaxComparedCellBytes = 60;
constexpr size_t kMaxRunNameBytes = 48;

// A cell that is a number has its exact value in data-n. Empty cells come last
// in both directions.
constexpr char kSortScript[] = R"js(
const body = document.querySelector("tbody");
const heads = [...document.querySelectorAll("thead th")];
heads.forEach((head, column) => head.addEventListener("click", () => {
  const sign = head.getAttribute("aria-sort") == "ascending" ? -1 : 1;
  for (const other of heads) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    const [x, y] = [a.dataset.n, b.dataset.n];
    if (x && y) return sign * (x - y);
    if (x || y) return sign * (x ? -1 : 1);
    return sign * ((a.textContent > b.textContent) - (a.textContent < b.textContent));
  });
  for (const row of rows) body.append(row);
}));
)js";

std::vector<const Column*> ShownColumns(const history::Comparison& table) {
  std::vector<const Column*> columns;
  std::map<Column::Kind, size_t> counts;
  for (const Column& column : table.columns) {
    if (column.is_shown && ++counts[column.kind] <= kMaxComparedColumns) {
      columns.push_back(&column);
    }
  }
  return columns;
}

Html ComparedCell(const history::Row& row, const Column& column) {
  const nlohmann::json* value = row.Find(column);
  if (value == nullptr) return Html("<td>");
  if (column.kind == Column::Kind::kFact && column.name == "state") {
    return Html("<td>{}", Badge(row.run.state));
  }
  const std::string text = row.Text(column);
  if (value->is_number()) {
    return Html(R"(<td class="{}" data-n="{}">{})",
                column.kind == Column::Kind::kMetric ? "score" : "",
                history::JsonText(*value), text);
  }
  if (text.size() <= kMaxComparedCellBytes) return Html("<td>{}", text);
  return Html(R"(<td title="{}">{})", Clip(text, 2000),
              Clip(text, kMaxComparedCellBytes));
}

// The first `drawn` rows get the colours of their curves.
Html RunsTable(const history::Comparison& table, size_t drawn) {
  const std::vector<const Column*> columns = ShownColumns(table);
  Html html(
      R"(<div class="scroll"><table class="trials"><thead class="head"><tr>)");
  for (const Column* column : columns) {
    html.Add(R"(<th class="{}"><button>{}</button>)",
             column->kind == Column::Kind::kMetric ? "score" : "",
             column->title);
  }
  html.Add("<tbody>");
  for (size_t i = 0; i < table.rows.size(); ++i) {
    html.Add(R"(<tr><th class="swatch" style="--ink:{}">{})",
             i < drawn ? ChartColour(i) : "transparent", table.rows[i].run.id);
    for (size_t j = 1; j < columns.size(); ++j) {
      html.Add("{}", ComparedCell(table.rows[i], *columns[j]));
    }
  }
  html.Add("</table></div>");
  const size_t all = std::ranges::count(table.columns, true, &Column::is_shown);
  if (columns.size() < all) {
    html.Add(
        R"(<p class="note"><small>The table has {} of {} columns.</small>)",
        columns.size(), all);
  }
  if (std::ranges::any_of(table.rows, [](const history::Row& row) {
        return row.run.git && row.run.git->has_changes;
      })) {
    html.Add(
        R"(<p class="note"><small>* The checkout had uncommitted changes.</small>)");
  }
  return html;
}

// Names each run by the parameters that differ, if those are short and tell all
// runs apart, and else by its id.
std::vector<std::string> RunNames(const history::Comparison& table,
                                  size_t count) {
  std::vector<std::string> names;
  std::vector<std::string> ids;
  std::set<std::string> usable;
  for (size_t i = 0; i < count; ++i) {
    std::vector<std::string> settings;
    for (const Column& column : table.columns) {
      if (column.kind == Column::Kind::kParameter && column.is_shown &&
          table.rows[i].Find(column) != nullptr) {
        settings.push_back(column.name + "=" + table.rows[i].Text(column));
      }
    }
    const std::string& name = names.emplace_back(absl::StrJoin(settings, ", "));
    if (!name.empty() && name.size() <= kMaxRunNameBytes) usable.insert(name);
    ids.push_back(table.rows[i].run.id);
  }
  return usable.size() == count ? names : ids;
}

Html CurvesOfRuns(const history::Comparison& table,
                  const std::vector<std::vector<Task>>& tasks) {
  const std::vector<std::string> names = RunNames(table, tasks.size());
  std::vector<LogFolder> folders;
  for (size_t i = 0; i < tasks.size(); ++i) {
    for (const Task& task : tasks[i]) {
      const auto add = [&](const std::string& path) {
        folders.push_back({absl::StrCat(names[i], " · ", task.label), path,
                           LineGroup{names[i], i}});
      };
      for (const auto& [name, artifacts] : task.outputs.artifacts) {
        for (const runner::Artifact& item : artifacts.items) add(item.uri);
      }
      for (const auto& [name, path] : UnfinishedOutputs(task)) add(path);
    }
  }
  Html cards;
  Html notes;
  for (const View& view : ViewCurves(folders)) {
    if (view.is_note) {
      notes.Add(R"(<p class="note"><small>{}</small>)", view.content);
    } else {
      cards.Add(
          "<figure><figcaption><b>{}</b></figcaption><div>{}</div></figure>",
          view.title, view.content);
    }
  }
  if (cards.empty() && notes.empty()) return cards;
  if (tasks.size() < table.rows.size()) {
    notes.Add(
        R"(<p class="note"><small>These are the first {} of {} runs. Choose others with --sort, or by their ids.</small>)",
        tasks.size(), table.rows.size());
  }
  return Html(
      R"(<section><h2>Curves</h2><div class="cards large">{}</div>{}</section>)",
      cards, notes);
}

}  // namespace

std::string RenderComparison(const history::Comparison& table,
                             const std::vector<std::vector<Task>>& tasks) {
  std::set<std::string_view> pipelines;
  for (const history::Row& row : table.rows) pipelines.insert(row.run.pipeline);
  pipelines.erase("");
  const std::string title = absl::StrCat(
      table.rows.size(), table.rows.size() == 1 ? " run" : " runs",
      pipelines.size() == 1 ? absl::StrCat(" of ", *pipelines.begin()) : "");
  const Html curves = CurvesOfRuns(table, tasks);
  return Html(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title><style>{}</style>
<header><h1>{}</h1><small>Click a heading to sort. Point at a line for its name.</small></header>
<section><h2>Runs</h2>{}</section>
{}<footer>Made by Penstock.</footer><script>{}</script></html>
)",
              title, Html(kStyle), title,
              RunsTable(table, curves.empty() ? 0 : tasks.size()), curves,
              Html(kSortScript))
      .str();
}

}  // namespace penstock::report

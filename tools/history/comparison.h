// Runs side by side, as a table that can be sorted and printed.
//
//   Comparison table = Compare(std::move(runs));
//   PENSTOCK_RETURN_IF_ERROR(Sort({"-accuracy"}, table));
//   std::cout << ComparisonText(table, 80);

#ifndef PENSTOCK_TOOLS_HISTORY_COMPARISON_H_
#define PENSTOCK_TOOLS_HISTORY_COMPARISON_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/history/fields.h"

namespace penstock::history {

struct Column {
  // A fact is something that any run has, such as its state.
  enum class Kind { kFact, kParameter, kMetric };

  Kind kind = Kind::kFact;
  // The key of its cells in a row.
  std::string name;
  // It is the name, after "param:" or "metric:" if another column has that too.
  std::string title;
  // A column that tells nothing about these runs is hidden, but can be sorted.
  bool is_shown = true;
};

struct Row {
  // Returns null if the run has no such value.
  const nlohmann::json* Find(const Column& column) const;
  // Returns the cell as people read it. It is empty if there is no value.
  std::string Text(const Column& column) const;

  runner::RunInfo run;
  Fields facts;
  Fields parameters;
  Fields metrics;
};

struct Comparison {
  // The first is the run's id.
  std::vector<Column> columns;
  std::vector<Row> rows;
};

// Each of `runs` must have its inputs and metrics. A parameter is shown if it
// differs between two runs that have it, or between two runs of one pipeline.
Comparison Compare(std::vector<runner::RunInfo> runs);

// Orders the rows by the columns with these titles, the least first unless a
// title follows a minus sign. Rows without a value come last either way. Those
// columns move up to the runs' states, where a narrow terminal shows them
// first.
absl::Status Sort(const std::vector<std::string>& keys, Comparison& table);

// Returns the table as lines. Unless `width` is 0, long cells are cut, and the
// columns that do not fit into it go into further tables below.
std::string ComparisonText(const Comparison& table, size_t width);

// Returns a JSON array with an object for each row. That has `run`, `pipeline`,
// `state`, `start_time`, `end_time`, `git`, and the columns' exact values under
// `parameters` and `metrics`.
std::string ComparisonJson(const Comparison& table);

}  // namespace penstock::history

#endif  // PENSTOCK_TOOLS_HISTORY_COMPARISON_H_

#include "penstock/tools/cli/verbs/runs/history_verbs.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/provenance/completer.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/runs/report_file.h"
#include "penstock/tools/history/comparison.h"
#include "penstock/tools/history/lineage.h"
#include "penstock/tools/report/comparison_page.h"

namespace penstock::cli {
namespace {

struct CompareFlags {
  std::string root = ".penstock";
  std::vector<std::string> runs;
  std::string pipeline;
  std::vector<std::string> sort;
  std::string html;
  bool json = false;
};

struct WhichFlags {
  std::string root = ".penstock";
  std::string file;
  bool json = false;
};

// Returns how wide the table may be, or 0 if there is no limit.
size_t TableWidth() {
  size_t width = 0;
  const char* const variable = std::getenv("COLUMNS");
  if (variable != nullptr && absl::SimpleAtoi(variable, &width)) return width;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

absl::StatusOr<std::vector<runner::RunInfo>> RunsToCompare(
    runner::Store& store, const CompareFlags& flags) {
  std::vector<runner::RunInfo> runs;
  if (flags.runs.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(runs, store.ListRuns());
  }
  std::set<std::string> ids;
  for (const std::string& name : flags.runs) {
    PENSTOCK_ASSIGN_OR_RETURN(runner::RunInfo run, store.FindRun(name));
    if (ids.insert(run.id).second) runs.push_back(std::move(run));
  }
  if (flags.pipeline.empty()) return runs;
  std::set<std::string> others;
  std::erase_if(runs, [&](const runner::RunInfo& run) {
    others.insert(run.pipeline);
    return run.pipeline != flags.pipeline;
  });
  if (!runs.empty()) return runs;
  const std::string hint =
      DidYouMean(flags.pipeline, {others.begin(), others.end()});
  return absl::NotFoundError(absl::StrCat("no run is of the pipeline ",
                                          Quoted(flags.pipeline),
                                          hint.empty() ? "" : "; ", hint));
}

absl::Status WriteComparisonPage(runner::Store& store,
                                 const history::Comparison& table,
                                 const CompareFlags& flags) {
  std::vector<std::vector<runner::TaskRecord>> tasks;
  PENSTOCK_RETURN_IF_ERROR(CheckReportFile(flags.html, flags.root, store, {}));
  for (const history::Row& row : table.rows) {
    std::vector<runner::TaskRecord> own;
    PENSTOCK_RETURN_IF_ERROR(store.ForEachTask(
        row.run.id,
        [&](const runner::TaskRecord& task) { own.push_back(task); }));
    PENSTOCK_RETURN_IF_ERROR(
        CheckReportFile(flags.html, flags.root, store, own));
    if (tasks.size() < report::kMaxRunsDrawn) tasks.push_back(std::move(own));
  }
  return internal::WriteOutput(flags.html,
                               report::RenderComparison(table, tasks));
}

absl::Status CompareRuns(const CompareFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto store, runner::Store::Open(flags.root));
  PENSTOCK_ASSIGN_OR_RETURN(auto runs, RunsToCompare(*store, flags));
  runner::RunCompleter completer(*store);
  for (runner::RunInfo& run : runs) {
    completer.AddInputs(run);
    PENSTOCK_RETURN_IF_ERROR(completer.AddMetrics(run));
  }
  history::Comparison table = history::Compare(std::move(runs));
  PENSTOCK_RETURN_IF_ERROR(history::Sort(flags.sort, table));
  if (!flags.html.empty()) {
    PENSTOCK_RETURN_IF_ERROR(WriteComparisonPage(*store, table, flags));
  }
  if (flags.json) {
    std::cout << history::ComparisonJson(table);
  } else if (flags.html.empty()) {
    std::cout << history::ComparisonText(table, TableWidth());
  } else if (!internal::IsStream(flags.html)) {
    std::cout << flags.html << "\n";
  }
  return absl::OkStatus();
}

absl::Status TraceFile(const WhichFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto store, runner::Store::Open(flags.root));
  PENSTOCK_ASSIGN_OR_RETURN(const history::Lineage lineage,
                            history::Trace(*store, flags.file));
  std::cout << (flags.json ? history::LineageJson(lineage)
                           : history::LineageText(lineage));
  return absl::OkStatus();
}

}  // namespace

Verb CompareVerb() {
  const auto flags = std::make_shared<CompareFlags>();
  return {
      "compare",
      "Compare the parameters, metrics and commits of runs",
      {{"RUN", "", "An id, the start of one, or `last`; by default, all",
        &flags->runs},
       {"--pipeline", "NAME", "Only runs of this pipeline", &flags->pipeline},
       {"--sort", "COLUMN",
        "Sort by it, the least first, or with -COLUMN the greatest",
        &flags->sort},
       {"--json", "", "Print JSON", &flags->json},
       {"--html", "OUT", "Write a page, with the runs' curves", &flags->html},
       {"--root", "DIR", "The folder that keeps runs", &flags->root}},
      [flags] { return ExitStatus(CompareRuns(*flags)); }};
}

Verb WhichVerb() {
  const auto flags = std::make_shared<WhichFlags>();
  return {
      "which",
      "Say which task made a file's content, and from what",
      {{"FILE", "", "A file or a folder, under any name", &flags->file, true},
       {"--json", "", "Print JSON", &flags->json},
       {"--root", "DIR", "The folder that keeps runs", &flags->root}},
      [flags] { return ExitStatus(TraceFile(*flags)); }};
}

}  // namespace penstock::cli

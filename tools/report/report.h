// One run as a page of HTML that has no scripts and loads nothing.
//
//   PENSTOCK_ASSIGN_OR_RETURN(RunData data, LoadRun(store, run));
//   return ReplaceFile("report.html", RenderReport(data));
//
// Each section is a file of this folder, and has its limits at its top. Html
// escapes every value that is not itself Html.

#ifndef PENSTOCK_TOOLS_REPORT_REPORT_H_
#define PENSTOCK_TOOLS_REPORT_REPORT_H_

#include <string>
#include <vector>

#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/report/drawing/drawing.h"

namespace penstock::report {

struct Parameter {
  std::string name;
  std::string value;
  bool is_default = false;
};

struct RunData {
  runner::RunInfo run;
  std::vector<Parameter> parameters;
  // The tasks, in the order in which they began.
  std::vector<runner::TaskRecord> tasks;
  // The drawing is empty if the run's IR cannot be read, and then `ir_error`
  // says why.
  graph::Drawing drawing;
  std::string ir_error;
};

// Returns the report's HTML. It reads the ends of the tasks' logs, and the
// artifacts that have a viewer. The page notes any that cannot be read.
std::string RenderReport(const RunData& data);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_REPORT_H_
